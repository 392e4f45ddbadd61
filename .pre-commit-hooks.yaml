# Each hook checks the whole repository, since rules such as name-taken span blueprints.
- id: blueprint-validate
  name: blueprint validate
  description: Check every blueprint and stack, offline. Builds blueprint on first use.
  entry: blueprint validate
  language: golang
  files: '(^|/)(Pulumi(\.[^/]+)?|Main|\.blueprint)\.(ya?ml|json)$'
  pass_filenames: false
- id: blueprint-validate-system
  name: blueprint validate
  description: Check every blueprint and stack, offline, with the blueprint on PATH.
  entry: blueprint validate
  language: system
  files: '(^|/)(Pulumi(\.[^/]+)?|Main|\.blueprint)\.(ya?ml|json)$'
  pass_filenames: false
