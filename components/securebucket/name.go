package securebucket

import (
	"fmt"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

const longestName = 63

var (
	autoName = &kit.AutoName{Property: "bucket", MaxLength: longestName, Lowercase: true, Fault: nameFault}

	reservedPrefixes = []string{"xn--", "sthree-", "amzn-s3-demo-"}
	reservedSuffixes = []string{"-s3alias", "--ol-s3", ".mrap", "--x-s3", "--table-s3", "-an"}
)

func checkBucketName(v kit.Value) {
	name, known := v.Text()
	fault := nameFault(name)
	if !known || fault == "" {
		return
	}
	hint := "use 3 to 63 lowercase letters, digits, dots and hyphens, with a letter or digit at both ends"
	if mended := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)); nameFault(mended) == "" {
		hint = "write " + mended
	}
	v.Fail(ruleBucketName, fault, hint)
}

func nameFault(name string) string {
	if fault := kit.Allowing(".-")(name); fault != "" {
		return fault
	}
	for _, prefix := range reservedPrefixes {
		if strings.HasPrefix(name, prefix) {
			return "starts with the reserved " + prefix
		}
	}
	for _, suffix := range reservedSuffixes {
		if strings.HasSuffix(name, suffix) {
			return "ends with the reserved " + suffix
		}
	}
	switch {
	case len(name) < 3 || len(name) > longestName:
		return fmt.Sprintf("has %d characters, not 3 to %d", len(name), longestName)
	case name != strings.ToLower(name):
		return "has capital letters"
	case name != strings.Trim(name, ".-"):
		return "does not start and end with a letter or digit"
	case strings.Contains(name, ".."):
		return "has two dots in a row"
	case strings.Count(name, ".") == 3 && strings.Trim(name, "0123456789.") == "":
		return "looks like an IP address"
	default:
		return ""
	}
}
