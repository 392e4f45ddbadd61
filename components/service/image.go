package service

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

var (
	imageForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\w.-]+(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*(?::(\w[\w.-]{0,127}))?(@sha256:[0-9a-f]{64})?$`)
	})
	ecrForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{12})\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\.[a-z0-9.-]+/([a-z0-9._/-]+)`)
	})
)

// repository is where in ECR an image is kept.
type repository struct{ account, region, name string }

func repositoryOf(image string) (repository, bool) {
	parts := ecrForm().FindStringSubmatch(image)
	if parts == nil {
		return repository{}, false
	}
	return repository{account: parts[1], region: parts[2], name: parts[3]}, true
}

func (r repository) arn() string {
	return strings.Join([]string{"arn", region.Partition(r.region), "ecr", r.region, r.account, "repository/" + r.name}, ":")
}

func checkImage(image kit.Value) {
	for _, source := range image.Sources() {
		if source.Entry != nil && source.Entry.Grants == grants.Registry {
			image.WarnKey(ruleStartsEmpty, "is in "+source.Name+", which is empty when it is first created",
				"put the registry in a separate stack, or deploy it and push an image before you add this service")
			return
		}
	}
	text, known := image.Text()
	switch parts := imageForm().FindStringSubmatch(text); {
	case !known:
	case parts == nil:
		image.Fail(kit.RuleInputValue, "is not a valid image name", "write it like 123456789012.dkr.ecr.eu-west-1.amazonaws.com/shop:1.4.2, with the name in lowercase")
	case parts[2] == "" && (parts[1] == "" || parts[1] == "latest"):
		image.Warn(ruleMovingImage, "is not pinned to a version, so up cannot detect a new image", "use a version tag or a digest")
	}
}

// newRegistry names the registry that alone keeps an image's name unknown in a preview. The run
// would create it, and nothing in that run pushes an image.
func newRegistry(catalog *kit.Catalog, dependencies []resource.URN) (name string) {
	givesImages := func(token string) bool {
		entry := catalog.Lookup(token)
		return entry != nil && entry.Grants == grants.Registry
	}
	for _, urn := range dependencies {
		switch {
		case urn.Type() == "pulumi:pulumi:StackReference":
		case !slices.ContainsFunc(strings.Split(string(urn.QualifiedType()), resource.URNTypeDelimiter), givesImages):
			return "" // It may be what builds and pushes the image.
		case name == "" || len(urn.Name()) < len(name): // A component's name starts those of its children.
			name = urn.Name()
		}
	}
	return name
}
