package service_test

import (
	"strings"
	"testing"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/service"
)

const (
	ecrImage = "123456789012.dkr.ecr." + kittest.Region + ".amazonaws.com/shop:1"
	public   = "port: 80, public: {domain: api.example.com, zoneId: Z1}"
	secret   = `{type: secret, level: read, resource: "<unknown>", secrets: {VALUE: "<unknown>"}}`
	queue    = `{type: queue, level: send, resource: "<unknown>", values: {URL: "<unknown>"}}`
)

func network(reaches string) string {
	return "network: {vpcId: vpc-1, publicSubnetIds: [a, b], privateSubnetIds: [c, d], reaches: [" + reaches + "]}"
}

// check completes each case with a sound network and image, unless it has its own.
func check(t *testing.T, cases []kittest.Case) {
	t.Helper()
	for i, c := range cases {
		if !strings.Contains(c.Inputs, "network:") {
			c.Inputs += ", " + network("internet")
		}
		if !strings.Contains(c.Inputs, "image:") {
			c.Inputs += ", image: " + ecrImage
		}
		cases[i].Inputs = "{" + c.Inputs + "}"
	}
	kittest.CheckCases(t, service.Entry, cases)
}

func TestSizes(t *testing.T) {
	check(t, []kittest.Case{
		{Inputs: "cpu: 256, memory: 512"},
		{Inputs: "cpu: 256, memory: 2048"},
		{Inputs: "cpu: 16384, memory: 122880"},
		{Inputs: "memory: 30720"},
		{Inputs: "cpu: 2", Want: "task-size: cpu 2 is not a size that Fargate supports"},
		{Inputs: "memory: 4", Want: "task-size: memory 4 is not a size that Fargate supports; use a size in MiB"},
		{Inputs: "cpu: 256, memory: 4096", Want: "is not supported with cpu 256; use 512, 1024 or 2048, or set cpu to 512"},
		{Inputs: "cpu: 512, memory: 512", Want: "use 1024 to 4096 in steps of 1024, or set cpu to 256"},
		{Inputs: "cpu: 256, memory: 1536", Want: "use a size in MiB: 512, 1024 or 2048"},
		{Inputs: "cpu: 8192, memory: 17408", Want: "use 16384 to 61440 in steps of 4096, or set cpu to 4096"},
	})
}

func TestNetworks(t *testing.T) {
	const endpoints = "s3, ecr.api, ecr.dkr, logs"
	check(t, []kittest.Case{
		{Inputs: network(endpoints)},
		{Inputs: `network: "<unknown>"`},
		{Inputs: network(endpoints) + `, image: "<unknown>"`},
		{
			Inputs: network("s3, dynamodb"),
			Want:   "on the Vpc, set enableNat: true ($36.50 a month), or add [ecr.api, ecr.dkr, logs] to interfaceEndpoints ($43.80 a month)",
		},
		{Inputs: network("ecr.api, ecr.dkr, logs"), Want: "or add [s3] to gatewayEndpoints (free)"},
		{Inputs: network(endpoints) + ", uses: {key: " + secret + "}", Want: "no VPC endpoint for secretsmanager,"},
		{Inputs: network(endpoints) + ", uses: {jobs: " + queue + "}", Want: "no VPC endpoint for sqs,"},
		{Inputs: network(endpoints) + ", image: nginx:1.27", Want: "has no route to the internet, so tasks could not pull the image"},
		{Inputs: network("s3") + ", image: nginx:1.27", Want: "or copy the image to a Registry in the same region and add [ecr.api, ecr.dkr, logs]"},
		{Inputs: network(endpoints) + ", image: 123456789012.dkr.ecr.ap-south-1.amazonaws.com/shop:1", Want: "has no route to the internet"},
		{Inputs: "network: {vpcId: v, publicSubnetIds: [], privateSubnetIds: [], reaches: [internet]}", Want: "has no private subnet"},
		{Inputs: "network: {vpcId: v, publicSubnetIds: [a], privateSubnetIds: [c], reaches: [internet]}, port: 80"},
		{Inputs: "network: {vpcId: v, publicSubnetIds: [a], privateSubnetIds: [c], reaches: [internet]}, " + public, Want: "load-balancer-subnets"},
		{Inputs: strings.Replace(network("internet"), "}", ", publicPrefixLength: 28}, ", 1) + public, Want: "has /28 public subnets"},
	})
}

func TestCredentials(t *testing.T) {
	check(t, []kittest.Case{
		{Inputs: `environment: {REQUIRE_TOKEN: "true", TOKEN_URL: "https://example.com/token", DB_PASSWORD_FILE: x, BYPASS: all, SORT_KEY: id}`},
		{Inputs: `environment: {DB_SECRET: "arn:aws:secretsmanager:x", PRIVATE_KEY: /etc/key.pem, DB_PASSWORD: "", TOKEN: "<unknown>"}`},
		{Inputs: `environment: {UPSTREAM: "postgres://shop@db/shop"}`},
		{Inputs: "environment: {DB_PASSWORD: hunter2}", Want: "plain-credential: environment.DB_PASSWORD looks like a credential"},
		{Inputs: `environment: {DSN: "host=db user=shop password=hunter2"}`, Want: "environment.DSN looks like"},
		{Inputs: `environment: {DSN: "host=db password=%s", PWD: app}`},
		{Inputs: "environment: {MYSQL_PWD: hunter2}", Want: "plain-credential"},
		{Inputs: "environment: {stripe_api_key: abc}", Want: "plain-credential"},
		{Inputs: `environment: {UPSTREAM: "postgres://shop:hunter2@db/shop"}`, Want: "environment.UPSTREAM looks like"},
		{Inputs: "environment: {ID: AKIAIOSFODNN7EXAMPLE}", Want: "environment.ID looks like"},
		{Inputs: `environment: {MODE: "<secret>x"}`, Want: "environment.MODE is a secret"},
		{Inputs: `command: [serve, "<secret>x"]`, Want: "plain-credential: command[1] (a secret)"},
		{Inputs: `migrate: ["<secret>x"]`, Want: "plain-credential"},
		{Inputs: `image: "<secret>nginx:1"`, Want: "plain-credential"},
		{Inputs: "environment: {JOBS_URL: x}, uses: {jobs: " + queue + "}", Want: "variable-conflict"},
		{Inputs: `environment: {"A=b": c}`, Want: "is not a valid environment variable name"},
	})
}

func TestCommands(t *testing.T) {
	check(t, []kittest.Case{
		{Inputs: `command: [sh, -c, "npm start"], migrate: [migrate], healthCheck: {command: [curl, -f, localhost]}`},
		{Inputs: `command: [npm start]`, Want: `write ["npm", "start"]`},
		{Inputs: `migrate: ["migrate && seed"]`, Want: `write ["sh", "-c", "migrate && seed"]`},
		{Inputs: `healthCheck: {command: [CMD, curl]}`, Want: "would be run as the program name; remove it"},
		{Inputs: `healthCheck: {command: [CMD-SHELL, "curl localhost"]}`, Want: `write "sh", "-c" instead`},
	})
}

func TestImages(t *testing.T) {
	check(t, []kittest.Case{
		{Inputs: "image: registry.example.com:5000/team/shop_api:v1.2-rc.1"},
		{Inputs: "image: nginx@sha256:" + strings.Repeat("a", 64)},
		{Inputs: "image: nginx", Want: "warning moving-image"},
		{Inputs: "image: nginx:latest", Want: "warning moving-image"},
		{Inputs: "image: https://example.com/shop:1", Want: "is not a valid image name"},
		{Inputs: `image: "shop:"`, Want: "is not a valid image name"},
	})
}

func TestSchedules(t *testing.T) {
	check(t, []kittest.Case{
		{Inputs: "schedule: rate(15 minutes)"},
		{Inputs: `schedule: "cron(0/15 8-17 ? * MON-FRI *)"`},
		{Inputs: `schedule: "cron(0 0 L * ? 2030,2031)"`},
		{Inputs: `schedule: "0 2 * * *"`, Want: "is neither rate(...) nor cron(...)"},
		{Inputs: "schedule: rate(30 seconds)", Want: "is not a whole number of minutes"},
		{Inputs: `schedule: "cron(0 2 * * *)"`, Want: "has 5 fields"},
		{Inputs: `schedule: "cron(0 2 * * * *)"`, Want: "needs ? as either"},
		{Inputs: `schedule: "cron(0 2 ? * 0-4 *)"`, Want: "has the day of the week 0, which is outside the range 1 to 7"},
		{Inputs: "schedule: rate(1 day), port: 80", Want: "port 80 applies only to long-running services"},
		{Inputs: `schedule: "<unknown>", migrate: [up]`, Want: "migrate applies only to long-running services"},
	})
}

func TestOtherInputs(t *testing.T) {
	check(t, []kittest.Case{
		{Inputs: public + ", healthCheck: {path: /up}, scaling: {max: 1}"},
		{Inputs: "scaling: {min: 0}"},
		{Inputs: "public: {domain: api.example.com, zoneId: Z1}", Want: "port is required with public"},
		{Inputs: `port: 80, public: {domain: "https://example.com", zoneId: Z1}`, Want: "is not a domain name"},
		{Inputs: "port: 80, public: {domain: example.com, zoneId: example.com}", Want: "is not a Route 53 hosted zone id"},
		{Inputs: "port: 80, healthCheck: {path: /up}", Want: "only a public service has one"},
		{Inputs: public + ", healthCheck: {path: up}", Want: "is not a URL path"},
		{Inputs: "scaling: {min: 3, max: 2}", Want: "is less than min"},
		{Inputs: "scaling: {min: 0, max: 2}", Want: "would never scale up"},
		{Inputs: "scaling: {cpuPercent: 50}", Want: "has no effect"},
		{Inputs: "logRetentionDays: 45", Want: "use 30 or 60"},
		{Inputs: "kmsKeyArn: alias/logs", Want: "is not the ARN of a KMS key"},
		{Inputs: "port: 80", Target: &kit.Target{Name: "order_intake_api_for_partners"}},
		{Inputs: public, Target: &kit.Target{Name: "order-intake-api-for-partners"}, Want: "shorten the resource's name to 21 characters"},
		{Inputs: public, Target: &kit.Target{Name: "internal"}, Want: `starts with "internal-"`},
		{Inputs: "port: 80", Target: &kit.Target{Name: "api.v2"}, Want: "contains '.'"},
	})
}
