package engine

// Program is one stack of a blueprint, as the very bytes that were validated.
// The engine never reads these files again.
type Program struct {
	Dir       string // the folder of Pulumi.yaml
	Project   []byte // Pulumi.yaml
	Stack     string
	StackFile []byte // Pulumi.<stack>.yaml; nil if there is none
}
