package securebucket

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
)

// importer turns a real bucket's settings into inputs, one setting after another.
type importer struct {
	*kit.Import
	bucket bucketpolicy.Bucket
	// inputs are those found so far. A later one must go with them.
	inputs object
}

type object = map[string]any

// sharedInputs suit every stack of a blueprint. The others name something, or cannot be undone.
var sharedInputs = []string{"lifecycle", "receivesAccessLogs", "eventBridge"}

func importBucket(in *kit.Import) error {
	if fault := awstypes.Bucket.AutoName.Fault(in.ID); fault != "" {
		return fmt.Errorf("%s is not a valid SecureBucket name: it %s; give the bucket's name, not its ARN or URL", kit.Quote(in.ID), fault)
	}
	bucket := in.Read(awstypes.Bucket.Token, in.ID)
	if bucket == nil {
		return fmt.Errorf("there is no bucket named %s; check the name and the credentials", kit.Quote(in.ID))
	}
	arn, there := kit.Text(bucket.Outputs, "arn"), kit.Text(bucket.Outputs, "region")
	if in.Target.Region != "" && there != in.Target.Region {
		return fmt.Errorf("the bucket %s is in %s, not in %s; import it into a stack of that region", kit.Quote(in.ID), there, in.Target.Region)
	}
	account := kit.Text(in.Invoke("aws:index/getCallerIdentity:getCallerIdentity", object{}), "accountId")
	im := &importer{in, bucketpolicy.Bucket{Arn: arn, Partition: arnPart(arn, partitionPart), Region: there, Account: account}, object{"bucketName": in.ID}}
	im.Adopt("bucket", bucket)
	im.Keeps("the bucket, with all its objects and their versions")

	if tags := bucket.Outputs.Get("tags"); tags.IsMap() && tags.AsMap().Len() > 0 {
		im.inputs["tags"] = tags
		im.KeepsBy("tags", "its tags")
	}
	if err := im.versioning(); err != nil {
		return err
	}
	im.encryption()
	im.objectLock()
	im.logging()
	allowsAnyone := im.policy()
	publicACL, err := im.acls()
	if err != nil {
		return err
	}
	im.publicAccess(publicACL || allowsAnyone)
	im.cors()
	im.lifecycle()
	im.notifications()
	im.untouched(bucket.Outputs)

	for _, input := range kit.ShapeOf[Args]()().FieldNames() {
		if slices.Contains(sharedInputs, input) {
			im.Set(input, im.inputs[input])
		} else {
			im.SetForStack(input, im.inputs[input])
		}
	}
	return nil
}

// setting reads one of the bucket's settings. The values are empty if it has none.
func (im *importer) setting(of kit.ResourceType) (*kit.Existing, property.Map) {
	if found := im.Read(of.Token, im.ID); found != nil {
		return found, found.Outputs
	}
	return nil, property.Map{}
}

// fault says why these inputs do not go with those found so far, or returns "".
func (im *importer) fault(more object) string {
	inputs := kit.PropertyOf(im.inputs).AsMap()
	for name, value := range kit.PropertyOf(more).AsMap().All {
		inputs = inputs.Set(name, value)
	}
	// Not Entry, whose own definition refers to this code.
	entry := kit.Entry{Definition: kit.Definition{CheckInputs: check}, Inputs: kit.ShapeOf[Args]()}
	for _, problem := range entry.Check(kit.Target{Region: im.bucket.Region}, inputs) {
		if !problem.Warning || problem.Rule == ruleCorsOrder.Name {
			return problem.Message
		}
	}
	return ""
}

// optional handles a setting whose child exists only if its input is given. One that cannot be expressed,
// for the reason why or because the value is not valid, therefore stays, unless the blueprint has that input already.
func (im *importer) optional(suffix string, found *kit.Existing, input string, value any, what, why string) {
	whole := why == ""
	if whole {
		why = im.fault(object{input: value})
	}
	switch written := im.Written.Get(input); {
	case why == "" || whole && kit.Equal(written, kit.PropertyOf(value)):
		im.inputs[input] = value
		im.Adopt(suffix, found, input)
		im.KeepsBy(input, "%s", what)
	case written.IsNull() || written.IsBool() && !written.AsBool() || written.IsArray() && written.AsArray().Len() == 0:
		im.Leaves("%s (%s)", what, why)
	default:
		im.Drops(suffix, "%s (%s)", what, why)
	}
}

func (im *importer) versioning() error {
	found, values := im.setting(awstypes.BucketVersioning)
	if kit.Text(values, "versioningConfiguration", "mfaDelete") == "Enabled" {
		return errors.New("the bucket has MFA delete enabled, so S3 would reject the lifecycle rules that every SecureBucket has; " +
			"turn it off as the account's root user, or do not import the bucket")
	}
	im.Adopt("versioning", found)
	if kit.Text(values, "versioningConfiguration", "status") == "Enabled" {
		im.Keeps("versioning")
	} else {
		im.Tightens("versioning will be enabled: overwritten, deleted and expired objects are then kept as old versions, and billed, until lifecycle.oldVersionDays removes them", "")
	}
	return nil
}

func (im *importer) encryption() {
	found, values := im.setting(awstypes.BucketEncryption)
	im.Adopt("sse", found, "kmsKeyArn")
	byDefault := func(key string) string {
		return kit.Text(values, "rules", 0, "applyServerSideEncryptionByDefault", key)
	}
	algorithm, key := byDefault("sseAlgorithm"), byDefault("kmsMasterKeyId")
	if !strings.HasPrefix(algorithm, "aws:kms") {
		im.KeepsBy("kmsKeyArn", "encryption with S3 managed keys")
		return
	}
	if key == "" {
		key = "alias/aws/s3"
	}
	arn := im.keyArn(key)
	if im.fault(object{"kmsKeyArn": arn}) != "" {
		im.Drops("sse", "encryption with the KMS key %s, which is not in this account and region; set kmsKeyArn to its ARN", kit.Quote(key))
		return
	}
	im.inputs["kmsKeyArn"] = arn
	im.KeepsBy("kmsKeyArn", "encryption with the KMS key %s", kit.Quote(arn))
	if algorithm != "aws:kms" {
		im.Drops("sse", "dual-layer encryption (DSSE-KMS): new objects would get one layer")
	}
	if !kit.True(values, "rules", 0, "bucketKeyEnabled") {
		im.Tightens("S3 Bucket Keys will be turned on, so KMS will see the bucket's ARN instead of each new object's ARN",
			"principals whose access to the key is limited to certain objects by kms:EncryptionContext")
	}
}

// keyArn resolves the other ways in which S3 lets a key be named. It returns what it cannot resolve as it is.
func (im *importer) keyArn(key string) string {
	here := fmt.Sprintf("arn:%s:kms:%s:%s:", im.bucket.Partition, im.bucket.Region, im.bucket.Account)
	switch name := strings.TrimPrefix(key, here); {
	case strings.HasPrefix(name, "alias/"):
		if alias := im.Read(awstypes.KMSAlias.Token, name); alias != nil {
			return kit.Text(alias.Outputs, "targetKeyArn")
		}
	case !strings.HasPrefix(key, "arn:"):
		return here + "key/" + key
	}
	return key
}

func (im *importer) objectLock() {
	found, values := im.setting(awstypes.BucketObjectLock)
	retention := func(key string) property.Value { return kit.At(values, "rule", "defaultRetention", key) }
	mode := retention("mode")
	if !mode.IsString() || mode.AsString() == "" {
		return
	}
	why := ""
	if kit.Number(values, "rule", "defaultRetention", "years") > 0 {
		why = "it is in years, and objectLock takes days"
	}
	im.optional("lock", found, "objectLock", object{"mode": mode, "days": retention("days")}, "the default retention in "+mode.AsString()+" mode", why)
}

func (im *importer) logging() {
	found, values := im.setting(awstypes.BucketLogging)
	target, why := kit.Text(values, "targetBucket"), ""
	switch {
	case target == "":
		return
	case kit.Text(values, "targetObjectKeyFormat", "partitionedPrefix", "partitionDateSource") != "":
		why = "they are partitioned by date"
	case len(kit.InspectList(values.Get("targetGrants"))) > 0:
		why = "they have target grants"
	}
	im.optional("logging", found, "accessLogs", object{"bucket": target, "prefix": kit.Text(values, "targetPrefix")}, "the access logs that go to "+kit.Quote(target), why)
}

func (im *importer) cors() {
	found, values := im.setting(awstypes.BucketCors)
	var rules []any
	for _, rule := range kit.InspectList(values.Get("corsRules")) {
		fields := object{}
		for _, name := range kit.ShapeOf[CorsRule]()().FieldNames() {
			if v := kit.Inspect(rule, name); v.IsArray() && v.AsArray().Len() > 0 || v.IsNumber() && v.AsNumber() > 0 {
				fields[name] = v
			}
		}
		rules = append(rules, fields)
	}
	if rules != nil {
		im.optional("cors", found, "cors", rules, "the CORS rules", "")
	}
}

func (im *importer) notifications() {
	found, values := im.setting(awstypes.BucketNotification)
	var targets []string
	for _, kind := range awstypes.NotificationTargets {
		for i := range kit.InspectList(values.Get(kind.List)) {
			targets = append(targets, kit.Text(values, kind.List, i, kind.ARN))
		}
	}
	toEventBridge := kit.True(values, "eventbridge")
	switch {
	case targets != nil && toEventBridge:
		im.optional("events", found, "eventBridge", true, "the notifications to EventBridge and "+quoted(targets), "eventBridge would replace the others")
	case targets != nil:
		im.optional("events", found, "eventBridge", true, "the notifications to "+quoted(targets), "a SecureBucket sends events only to EventBridge")
	case toEventBridge:
		im.optional("events", found, "eventBridge", true, "the EventBridge notifications", "")
	}
}

// untouched reports the settings for which a SecureBucket has no child.
func (im *importer) untouched(bucket property.Map) {
	if kit.Text(bucket, "websiteEndpoint") != "" {
		im.Leaves("the website configuration")
		im.Tightens("the website endpoint will stop serving objects, since it has neither TLS nor authentication", "the website's visitors")
	}
	// It is a list in pulumi-aws, and one block in the provider that it wraps.
	if !kit.At(bucket, "replicationConfigurations", 0).IsNull() || bucket.Get("replicationConfiguration").IsMap() {
		im.Leaves("the replication rules")
	}
	if kit.Text(bucket, "accelerationStatus") == "Enabled" {
		im.Leaves("Transfer Acceleration")
	}
	if kit.Text(bucket, "requestPayer") == "Requester" {
		im.Leaves("Requester Pays")
	}
	im.Leaves("any access points, and any inventory, metrics, analytics or Intelligent-Tiering configurations (they were not read)")
}

func quoted(list []string) string {
	texts := make([]string, len(list))
	for i, text := range list {
		texts[i] = kit.Quote(text)
	}
	return strings.Join(slices.Compact(texts), ", ")
}
