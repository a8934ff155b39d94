package native

// AliasType is the type of a KMS key's alias.
const AliasType = "AWS::KMS::Alias"

// IsKey reports whether a resource of this type is a KMS key.
func IsKey(resourceType string) bool {
	return resourceType == "AWS::KMS::Key" || resourceType == "AWS::KMS::ReplicaKey"
}
