package grants

import "github.com/secopslog/blueprint/components/kit"

// Secret is a secret in Secrets Manager. Its levels need no actions: a consumer may read whatever a grant's secrets refer to.
var Secret = &kit.GrantType{
	Name: "secret", ARN: "arn:aws:secretsmanager:REGION:ACCOUNT:secret:NAME", Secrets: []string{kit.Bare},
	Levels: []kit.Level{{Name: "read", Description: "Allows reading the secret's value."}},
}

// Database is an RDS instance. A grant's key is the one that encrypts the password.
var Database = &kit.GrantType{
	Name: "database", ARN: "arn:aws:rds:REGION:ACCOUNT:db:NAME", Network: true,
	Values: []string{"HOST", "PORT", "NAME", "USER"}, Secrets: []string{"PASSWORD"},
	Levels: []kit.Level{{Name: "connect", Description: "Allows connecting to the database's port and reading its password."}},
}
