#!/usr/bin/env bash
# The body of the GitHub Action. action.yml describes the INPUT_ variables.
set -euo pipefail

blueprint=${INPUT_EXECUTABLE:-$RUNNER_TEMP/blueprint}

require_boolean() {
  if [[ $2 != true && $2 != false ]]; then
    echo "::error::The input $1 must be true or false."
    exit 2
  fi
}

# consents prints the names that may be destroyed, one on each line.
consents() {
  {
    printf '%s\n' "$INPUT_ALLOW_DESTROY"
    printf '%s\n' "$INPUT_CONSENT_TEXT" | sed -n 's/^allow-destroy://p'
  } | sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d'
}

# fetch_base gets the base commit, which a default checkout lacks. If that fails,
# blueprint says what to do.
fetch_base() {
  if ! git -C "$INPUT_PATH" cat-file -e --end-of-options "$INPUT_BASE^{commit}" 2>/dev/null; then
    git -C "$INPUT_PATH" fetch --quiet --no-tags --depth=1 --end-of-options origin "$INPUT_BASE" 2>/dev/null || true
  fi
}

require_boolean strict "$INPUT_STRICT"
require_boolean plan "$INPUT_PLAN"

validated=0
"$blueprint" validate --format=github "--strict=$INPUT_STRICT" -- "$INPUT_PATH" || validated=$?
[[ $INPUT_PLAN == true ]] || exit "$validated"

flags=(--recursive --format=markdown)
[[ -z $INPUT_STACK ]] || flags+=("--stack=$INPUT_STACK")
# The first push of a branch has a base of all zeros.
if [[ ! $INPUT_BASE =~ ^0*$ ]]; then
  fetch_base
  flags+=("--base=$INPUT_BASE")
  while IFS= read -r name; do
    flags+=("--allow-destroy=$name")
  done < <(consents)
fi

plan=$(mktemp "$RUNNER_TEMP/plan.XXXXXX")
planned=0
"$blueprint" plan "${flags[@]}" -- "$INPUT_PATH" >"$plan" || planned=$?
cat "$plan" >>"$GITHUB_STEP_SUMMARY"
echo "plan-file=$plan" >>"$GITHUB_OUTPUT"
if ((planned == 1)); then
  echo "::error::The plan was refused. The job summary says why and how to consent."
fi
exit $((planned > validated ? planned : validated))
