// Package startup is for a main that does nothing but call cli.Run:
//
//	import _ "github.com/secopslog/blueprint/cli/startup"
//
// No other package of this module changes the process by being imported. With this one:
//
//   - Garbage is collected less often, and memory profiling is off. Otherwise a plan takes about
//     a quarter longer.
//   - While Pulumi's packages initialise, TERM is "dumb". Otherwise the program waits five
//     seconds on a terminal that answers no queries.
//   - A deployment starts a second copy of the program, which exits before main. If the first is
//     killed, it ends the AWS plugin. Otherwise the deployment warns that nothing would.
//   - gRPC's default codec leaves Go stack traces out of Pulumi's resource registrations.
//     Otherwise they are stored, and the state is three times as large.
//
// The program must import cli too, whose initialisation puts TERM back.
package startup

import "github.com/secopslog/blueprint/internal/startup"

func init() { startup.Begin() }
