package vpc_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/vpc"
)

func TestEndpointChecks(t *testing.T) {
	services := func(list string) string { return `{cidrBlock: 10.0.0.0/16, interfaceEndpoints: [` + list + `]}` }
	in := func(region string) *kit.Target { return &kit.Target{Name: "net", Region: region} }
	kittest.CheckCases(t, vpc.Entry, []kittest.Case{
		{Inputs: services(`s3, kms, kms-fips, pinpoint-sms-voice-v2, com.amazonaws.us-east-1.ecr.api, com.amazonaws.iam`)},
		{Inputs: services(`aws.sagemaker.us-east-1.notebook, com.amazonaws.vpce.us-east-1.vpce-svc-0a1b, com.amazonaws.s3-global.accesspoint`)},
		{Inputs: services(`com.amazonaws.vpce.us-east-1.vpce-svc-0123`)},
		{Inputs: services(`com.amazonaws.sqs`), Want: "did you mean sqs?"},
		{Inputs: services(`us-east-1.ecr.api`), Want: "did you mean ecr.api?"},
		{Inputs: services(`ssm, ssm`), Want: "repeats interfaceEndpoints[0]"},
		{Inputs: services(`ssm, com.amazonaws.us-east-1.ssm`), Want: `repeats interfaceEndpoints[0] "ssm"`},
		{Inputs: services(`com.amazonaws.eu-west-1.ssm, ssm`), Target: in(""), Want: "repeats"},
		{Inputs: services(`cn.com.amazonaws.cn-north-1.sqs, sqs`), Target: in("cn-north-1"), Want: "repeats"},
		{Inputs: services(`com.amazonaws.eu-west-1.ssm`), Want: "is a service of eu-west-1, but the VPC is in us-east-1; write ssm"},
		{Inputs: services(`aws.sagemaker.eu-west-1.notebook`), Want: "write aws.sagemaker.us-east-1.notebook"},
		{Inputs: services(`secretmanager`), Want: `warning endpoints: interfaceEndpoints[0] "secretmanager" is not a service that this version of blueprint knows; did you mean secretsmanager?`},
		{Inputs: services(`com.amazonaws.us-east-1.ecr-api`), Want: "did you mean ecr.api?"},
		{Inputs: services(`cloudwatch`), Want: "did you mean monitoring?"},
		{Inputs: services(`quantum-teleport`), Want: "describe-vpc-endpoint-services"},
		{Inputs: services(`s3`), Target: in("us-gov-west-1")},
		{Inputs: `{cidrBlock: 10.0.0.0/16, interfaceEndpoints: [s3], gatewayEndpoints: []}`, Target: in("us-gov-west-1"), Want: "add s3 to gatewayEndpoints"},
	})
}

func withEndpoints(services ...string) vpc.Args {
	return vpc.Args{CidrBlock: pulumi.String("10.0.0.0/16"), AzCount: new(3), InterfaceEndpoints: services}
}

func TestAnEndpointIsInTheZonesThatHaveItsService(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	engine.Services = map[string][]string{
		"com.amazonaws.us-east-1.sns": {"us-east-1f", "us-east-1c", "us-east-1a"}, "com.amazonaws.us-east-1.sqs": {"us-east-1f", "us-east-1d"},
	}
	require.NoError(t, deploy(engine, withEndpoints("sns", "ssm")))
	assert.Equal(t, []any{engine.Named("net-private-a").ID, engine.Named("net-private-c").ID}, engine.Named("net-interface-sns").Object.AsMap()["subnetIds"])
	assert.Len(t, engine.Named("net-interface-ssm").Object.AsMap()["subnetIds"], 3)

	require.ErrorContains(t, deploy(engine, withEndpoints("ssm", "sqs")), "sqs of interfaceEndpoints is available only in us-east-1d, us-east-1f")
	assert.Nil(t, engine.Named("net-vpc"))
}

func TestAServiceIsTreatedAlikeUnderEitherName(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	for _, prefix := range []string{"", "com.amazonaws.us-east-1."} {
		require.NoError(t, deploy(engine, withEndpoints(prefix+"s3", prefix+"dynamodb", prefix+"email-smtp")))
		s3 := engine.Named("net-interface-" + prefix + "s3")
		assert.True(t, kit.At(s3.Inputs, "dnsOptions", "privateDnsOnlyForInboundResolverEndpoint").IsBool())
		assert.Contains(t, s3.Dependencies, string(engine.Named("net-gateway-s3").URN))
		assert.False(t, engine.Named("net-interface-"+prefix+"dynamodb").Inputs.Get("privateDnsEnabled").AsBool())
		assert.InDelta(t, 587, engine.Named("net-endpoints-smtp-587").Inputs.Get("fromPort").AsNumber(), 0)
	}
}

func TestChinaHasTwoFormsOfName(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	engine.Region, engine.Zones = "cn-north-1", []string{"cn-north-1a", "cn-north-1b", "cn-north-1d"}
	engine.Services = map[string][]string{"cn.com.amazonaws.cn-north-1.ecr.api": engine.Zones, "com.amazonaws.cn-north-1.ssm": engine.Zones}
	require.NoError(t, deploy(engine, withEndpoints("ecr.api", "ssm")))
	assert.Equal(t, "cn.com.amazonaws.cn-north-1.ecr.api", kit.Text(engine.Named("net-interface-ecr.api").Inputs, "serviceName"))
	assert.Equal(t, "com.amazonaws.cn-north-1.ssm", kit.Text(engine.Named("net-interface-ssm").Inputs, "serviceName"))
}
