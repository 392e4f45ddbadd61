package securebucket

import (
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

func checkBucketName(v kit.Value) {
	name, known := v.Text()
	nameFault := awstypes.Bucket.AutoName.Fault
	fault := nameFault(name)
	if !known || fault == "" {
		return
	}
	hint := "use 3 to 63 lowercase letters, digits, dots and hyphens, with a letter or digit at both ends"
	if fixed := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)); nameFault(fixed) == "" {
		hint = "write " + fixed
	}
	v.Fail(ruleBucketName, fault, hint)
}
