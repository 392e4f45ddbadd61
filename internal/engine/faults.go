package engine

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// fault is a cause of failure that the engine and the providers report only as text.
type fault struct {
	signs  []string
	advice string
}

var (
	protected = fault{
		[]string{"because it is protected", "currently marked for protection"},
		"If you intend that, first deploy it unchanged with protect: false, and then make this change.",
	}
	providerDied = fault{
		[]string{"error reading from server", "Plugin did not respond", "transport is closing", "exited prematurely"},
		"The AWS provider stopped unexpectedly. Check whether the machine ran out of memory.",
	}
	faults = []fault{
		providerDied,
		{
			[]string{"organization name must be 'organization'"},
			"Write a StackReference's name as organization/PROJECT/STACK: without Pulumi Cloud, the organization is always called that.",
		},
		{
			[]string{"no resource plugin", "Could not automatically download and install"},
			"Allow the plugin to be downloaded, or install it:\n  pulumi plugin install resource aws " + kit.AWSVersion,
		},
		{
			[]string{
				"No valid credential sources", "Failed to refresh cached SSO credentials", "Invalid credentials configured",
				"unable to validate AWS credentials", "InvalidClientTokenId", "ExpiredToken",
			},
			"Sign in to AWS: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret key.\nTo try the blueprint without AWS, add --sandbox.",
		},
		{
			[]string{"BucketAlreadyExists", "BucketAlreadyOwnedByYou"},
			"A bucket of that name exists outside this stack. Choose another name.",
		},
		{
			[]string{"InvalidPermission.Duplicate"},
			"The security group already has an identical rule. If it was added by hand or by another stack, remove that one first.\n" +
				"If it is this stack's own rule under another name, run the same command again.",
		},
	}
	notEmpty = fault{signs: []string{"BucketNotEmpty"}}
)

func (f fault) matches(d Diagnostic) bool {
	return d.Error && slices.ContainsFunc(f.signs, func(sign string) bool { return strings.Contains(d.Message, sign) })
}

func (r *Result) shows(f fault) bool { return slices.ContainsFunc(r.Diagnostics, f.matches) }

// Advice says how to fix the cause of a failed run, where it is a known one.
func Advice(operation Operation, r *Result, err error) string {
	for _, f := range faults {
		if r.shows(f) || f.matches(Diagnostic{Error: true, Message: err.Error()}) {
			return f.advice
		}
	}
	var buckets []string
	for _, step := range r.Failed {
		if step.Action == Delete && slices.ContainsFunc(r.Diagnostics, func(d Diagnostic) bool {
			return (d.URN == step.Old.URN || d.URN == step.URN) && notEmpty.matches(d)
		}) {
			buckets = append(buckets, step.Old.ID)
		}
	}
	if buckets == nil {
		return ""
	}
	advice := "These buckets are not empty, so they and their settings were not deleted: " + strings.Join(buckets, ", ") +
		"\nTo delete such a bucket, empty it first, old versions and delete markers included."
	// Only a bucket that the blueprint still describes can be given forceDestroy.
	if operation == Destroy && !slices.ContainsFunc(r.Failed, func(step Step) bool { return step.Old.OldCopy }) {
		return advice + "\nOr deploy it with forceDestroy: true first."
	} else if operation == Up {
		return advice + "\nTo keep it, undo the edit."
	}
	return advice
}
