package encryptionkey

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
)

// importKey takes a key's id, its ARN, or an alias in either form.
func importKey(im *kit.Import) error {
	key, named, err := findKey(im)
	if err != nil {
		return err
	}
	switch spec := kit.Text(key.Outputs, "customerMasterKeySpec"); {
	case spec != "SYMMETRIC_DEFAULT":
		return fmt.Errorf("its key spec is %s, but an EncryptionKey must be SYMMETRIC_DEFAULT", spec)
	case kit.Text(key.Outputs, "customKeyStoreId") != "":
		return errors.New("it is in a custom key store, where keys cannot rotate")
	case !kit.True(key.Outputs, "isEnabled"):
		return errors.New("it is disabled, and the next deployment would enable it\nIf you want to use the key, enable it first")
	}
	im.Adopt("key", key)
	im.Keeps("the key %s, its grants, and everything encrypted with it", key.ID)
	if err := importAlias(im, key, named); err != nil {
		return err
	}
	if description := kit.Text(key.Outputs, "description"); description != "" {
		im.SetForStack("description", description)
		im.KeepsBy("description", "its description")
	}
	if err := importPolicy(im, key); err != nil {
		return err
	}
	if tags := key.Outputs.Get("tags"); tags.IsMap() && tags.AsMap().Len() > 0 {
		im.SetForStack("tags", tags)
		im.KeepsBy("tags", "its tags")
	}

	const year = 365
	switch days := kit.Number(key.Outputs, "rotationPeriodInDays"); {
	case !kit.True(key.Outputs, "enableKeyRotation"):
		im.Tightens("yearly rotation will be turned on; existing data stays readable", "")
	case days != 0 && days != year:
		im.Leaves("rotation every %.0f days", days)
	default:
		im.Keeps("yearly rotation")
	}
	if kit.True(key.Outputs, "multiRegion") {
		im.Leaves("its multi-Region setting and any replicas")
	}
	return nil
}

// findKey also returns the alias, if the ID is one.
func findKey(im *kit.Import) (key, alias *kit.Existing, err error) {
	id, account := im.ID, ""
	if parts := strings.SplitN(id, ":", 6); len(parts) == 6 {
		if parts[3] != im.Target.Region {
			return nil, nil, fmt.Errorf("it is in %s, but the stack's provider is in %s", kit.Quote(parts[3]), im.Target.Region)
		}
		id, account = strings.TrimPrefix(parts[5], "key/"), parts[4]
	}
	if strings.HasPrefix(id, "alias/aws/") {
		return nil, nil, errors.New("it is an AWS managed key")
	}
	if strings.HasPrefix(id, "alias/") {
		if alias = im.Read(awstypes.KMSAlias.Token, id); alias == nil {
			return nil, nil, fmt.Errorf("this account has no such alias in %s", im.Target.Region)
		}
		id = kit.Text(alias.Outputs, "targetKeyId")
	}
	// An alias of the same name in this account is no reason to take its key.
	if key = im.Read(awstypes.KMSKey.Token, id); key == nil || !strings.Contains(kit.Text(key.Outputs, "arn"), account+":key/") {
		return nil, nil, fmt.Errorf("this account has no such key in %s, or it is pending deletion\nGive a key's id, its ARN or alias/NAME", im.Target.Region)
	}
	return key, alias, nil
}

// importAlias adopts the alias that build will ask for. The provider cannot list a key's others.
func importAlias(im *kit.Import, key, named *kit.Existing) error {
	alias, written := named, kit.Text(im.Written, "alias")
	name := "alias/" + cmp.Or(written, defaultAlias(im.Project, im.Stack, im.Target.Name))
	if named == nil || written != "" {
		alias = im.Read(awstypes.KMSAlias.Token, name)
	}
	switch {
	case alias == nil:
		im.Leaves("any existing aliases: the next deployment adds %s as well", name)
		return nil
	case kit.Text(alias.Outputs, "targetKeyId") != key.ID:
		return fmt.Errorf("its alias would be %s, which belongs to another key\nImport it by one of its own aliases, or set another alias in the blueprint", name)
	}
	im.Adopt("alias", alias)
	if named != nil || written != "" {
		im.SetForStack("alias", strings.TrimPrefix(alias.ID, "alias/"))
	}
	im.Keeps("the alias %s", alias.ID)
	im.Leaves("any other alias that it has")
	return nil
}

// importPolicy expresses a policy only as a whole: with users or services, the component writes all of it.
func importPolicy(im *kit.Import, key *kit.Existing) error {
	actual, arn := kit.Text(key.Outputs, "policy"), kit.Text(key.Outputs, "arn")
	users, services := principalsOf(actual)["Users"], servicesOf(actual, arn)
	own, err := keyPolicy(arn, users, services)
	if err != nil {
		return err
	}
	if len(users)+len(services) > 0 && bucketpolicy.Lost(actual, own) == nil && bucketpolicy.Lost(own, actual) == nil {
		im.Adopt("policy", im.Read(awstypes.KMSKeyPolicy.Token, key.ID), "users", "services")
		im.SetForStack("users", users)
		im.Set("services", services)
		im.Keeps("the key policy, which allows %s", strings.Join(slices.Concat(users, services), ", "))
		return nil
	}
	written := func(input string) (list []string) {
		for _, item := range kit.InspectList(im.Written.Get(input)) {
			if item.IsString() {
				list = append(list, item.AsString())
			}
		}
		return list
	}
	next, err := keyPolicy(arn, written("users"), written("services"))
	foreign := bucketpolicy.Lost(actual, next)
	for _, sid := range foreign {
		if sid == "" {
			im.Drops("policy", "a statement of the key policy that has no Sid")
		} else {
			im.Drops("policy", "the statement %s of the key policy", kit.Quote(sid))
		}
	}
	if foreign == nil {
		im.Keeps("the key policy")
	}
	return err
}

// servicesOf lists the values of services whose principals a policy names where keyPolicy would.
func servicesOf(document, keyArn string) (services []string) {
	actual := principalsOf(document)
	for _, service := range kit.ShapeOf[Args]()().Field("services").Elem.Enum {
		alone, _ := keyPolicy(keyArn, nil, []string{service}) // the caller reports a bad ARN
		for sid, principals := range principalsOf(alone) {
			if sid != "Account" && slices.Contains(actual[sid], principals[0]) && !slices.Contains(services, service) {
				services = append(services, service)
			}
		}
	}
	return services
}

// principalsOf lists each statement's principals by its Sid.
func principalsOf(document string) map[string][]string {
	var policy struct {
		Statement []struct {
			Sid       string
			Principal map[string]any
		}
	}
	_ = json.Unmarshal([]byte(document), &policy) // keyPolicy writes no other form
	bySid := map[string][]string{}
	for _, statement := range policy.Statement {
		for _, named := range statement.Principal {
			list, many := named.([]any)
			if !many {
				list = []any{named}
			}
			for _, principal := range list {
				bySid[statement.Sid] = append(bySid[statement.Sid], fmt.Sprint(principal))
			}
		}
	}
	return bySid
}
