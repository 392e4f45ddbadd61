// Package engine embeds Pulumi's engine and state backends. Their API is
// unstable, so the rest of the program sees only the types declared here.
package engine
