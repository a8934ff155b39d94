package refusal

// Code says which rule a refusal comes from. wordings.go has the text of each.
type Code string

// Changes that EKS cannot make in place.
const (
	FixedAtCreation        Code = "FixedAtCreation"
	KeyChanged             Code = "KeyChanged"
	EgressReverted         Code = "EgressReverted"
	NodeRoleChanged        Code = "NodeRoleChanged"
	AuthenticationReverted Code = "AuthenticationReverted"
	SubnetsRemoved         Code = "SubnetsRemoved"
	MissingPrerequisite    Code = "MissingPrerequisite"
	TooManyTags            Code = "TooManyTags"
	SeveralUpdates         Code = "SeveralUpdates"
	SeveralStages          Code = "SeveralStages"
	FixedByCloudFormation  Code = "FixedByCloudFormation"
	NotSurelyAnUndo        Code = "NotSurelyAnUndo"
)

// Changes of the Kubernetes version.
const (
	VersionRemoved  Code = "VersionRemoved"
	VersionUnquoted Code = "VersionUnquoted"
	VersionFarBack  Code = "VersionFarBack"
	VersionLowered  Code = "VersionLowered"
	VersionSkipped  Code = "VersionSkipped"
	CheckFailed     Code = "CheckFailed"
	AddonsDenied    Code = "AddonsDenied"
)

// Replacements and management policies.
const (
	NameKept              Code = "NameKept"
	ReplacesProtected     Code = "ReplacesProtected"
	ReplacesWithNewPolicy Code = "ReplacesWithNewPolicy"
	ReplacesWithoutCreate Code = "ReplacesWithoutCreate"
	AdoptionReplaces      Code = "AdoptionReplaces"
	DeletesAnother        Code = "DeletesAnother"
	CreatesWhilePaused    Code = "CreatesWhilePaused"
	AttachesWithoutName   Code = "AttachesWithoutName"
	InUse                 Code = "InUse"
	NewLogicalID          Code = "NewLogicalID"
	TakeOverUnasked       Code = "TakeOverUnasked"
	ProfileLeftBehind     Code = "ProfileLeftBehind"
)

// What the provider finds when it reads the resource. The first value describes it.
const (
	Gone              Code = "Gone"
	NothingToAttachTo Code = "NothingToAttachTo"
	NameTaken         Code = "NameTaken"
	OwnedByAnother    Code = "OwnedByAnother"
	InAnotherAccount  Code = "InAnotherAccount"
	ChangedOutside    Code = "ChangedOutside"
	BeingDeleted      Code = "BeingDeleted"
	ClusterFailed     Code = "ClusterFailed"
	ProfileFailed     Code = "ProfileFailed"
	Protected         Code = "Protected"
	HasChildren       Code = "HasChildren"
	HasUnseenChildren Code = "HasUnseenChildren"
)

// Requests that cannot be carried out.
const (
	InvalidProperties  Code = "InvalidProperties"
	Late               Code = "Late"
	Superseded         Code = "Superseded"
	MayBeRollback      Code = "MayBeRollback"
	StackUnreadable    Code = "StackUnreadable"
	TooLateToReplace   Code = "TooLateToReplace"
	CreateUnconfirmed  Code = "CreateUnconfirmed"
	AttributesTooLarge Code = "AttributesTooLarge"
)

// Failures that AWS reports. The first value of a failed call says what it was for.
const (
	UpdateFailed            Code = "UpdateFailed"
	StepFailed              Code = "StepFailed"
	CallFailed              Code = "CallFailed"
	CallDenied              Code = "CallDenied"
	RoleUnusable            Code = "RoleUnusable"
	AWSBusy                 Code = "AWSBusy"
	UnquotedVersionRejected Code = "UnquotedVersionRejected"
	RollbackStopped         Code = "RollbackStopped"
)
