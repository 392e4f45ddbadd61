// Package workstation is an employee's machine, ordered from the company's own API.
package workstation

import (
	_ "embed"
	"net/netip"
	"strings"
	"unicode"

	"github.com/secopslog/blueprint/components/kit"
)

// Contract is what a Workstation needs of that API, as OpenAPI.
//
//go:embed openapi.yaml
var Contract []byte

// Args are a Workstation's inputs.
type Args struct {
	EmployeeName string `pulumi:"employeeName" input:"min=1,max=256" doc:"The name of the employee who uses the workstation. Changing it updates the workstation in place."`
	Department   string `pulumi:"department" input:"min=1,max=256" doc:"The department that owns the workstation. Changing it replaces the workstation."`
}

// State is a workstation that exists.
type State struct {
	Args
	IPAddress string `pulumi:"ipAddress" kind:"IP address" doc:"The workstation's IP address, without a prefix length."`
	// ConfirmedID is the API's id for a workstation that is still recorded under a provisional one.
	ConfirmedID *string `pulumi:"__confirmedId,optional"`
}

const typeToken = "secopslog:index:Workstation"

// Entry is the catalog's entry.
var Entry = kit.NewResource[Args, State](kit.Definition{
	Token:   typeToken,
	Summary: "An employee's workstation, ordered from the company's own API.",
	Example: `net:
  type: secopslog:index:Vpc
  properties: {cidrBlock: 10.0.0.0/16}
desk:
  type: secopslog:index:Workstation
  properties: {employeeName: Sam Example, department: research}
access:
  type: secopslog:index:SecurityGroup
  properties:
    vpcId: ${net.vpcId}
    ingress:
      ssh: {port: 22, cidr: "${desk.ipAddress}/32"}
`,
	Types: []kit.ResourceType{{
		Token:      typeToken,
		ReplacedBy: []string{"department"},
		Holds:      "its files and its address",
		Shown:      []string{"employeeName", "department"},
		Simulate:   simulate,
	}},
	CheckInputs:   check,
	Settings:      kit.ShapeOf[Settings](),
	CheckSettings: checkSettings,
}, controller{})

func check(in kit.Value, _ kit.Target) {
	for _, value := range in.Entries() {
		switch text, known := value.Text(); {
		case known && strings.TrimSpace(text) == "":
			value.Fail(kit.RuleInputValue, "is blank", "give a name")
		case strings.ContainsFunc(text, unicode.IsControl):
			value.Fail(kit.RuleInputValue, "contains a line break or another control character", "write it on one line")
		}
	}
}

// simulate takes its address from 198.18.0.0/15, which is set aside for tests. It is wide enough
// that two simulated workstations are unlikely to share one.
func simulate(s kit.Simulation) (string, map[string]string) {
	seed := s.Bytes()
	address := netip.AddrFrom4([4]byte{198, 18 + seed[0]%2, seed[1], seed[2]})
	return "ws-" + s.Hex(12), map[string]string{"ipAddress": address.String()}
}
