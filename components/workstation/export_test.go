package workstation

import (
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"
)

// Hurried is the resource with short waits between attempts, each of which may take this long.
func Hurried(attempt, grace time.Duration) infer.InferredResource {
	limits := usualPatience
	limits.attempt, limits.grace, limits.firstWait = attempt, grace, time.Millisecond
	return infer.Resource(controller{limits})
}
