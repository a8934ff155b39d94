package predict_test

import (
	"strings"
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/simulator"
)

const (
	keyResource   = "Key: {Type: AWS::KMS::Key, Properties: {Description: secrets}}"
	aliasResource = "Alias: {Type: AWS::KMS::Alias, Properties: {AliasName: alias/eks, TargetKeyId: !Ref Key}}"
	roleResource  = "Role: {Type: AWS::IAM::Role, Properties: {RoleName: cluster}}"
	inKMS         = "arn:aws:kms:us-east-1:123456789012:"
)

func encryptedWith(key string) edit {
	return edit{"#config", "encryptionConfig: [{provider: {keyArn: " + key + "}}]"}
}

var (
	keyDisabled    = edit{"Description: secrets", "Enabled: false"}
	keyRotated     = edit{"Key: {", "Rotated: {", "!Ref Key", "!Ref Rotated"}
	roleRenamed    = edit{"RoleName: cluster", "RoleName: other"}
	clusterRemoved = edit{"  Cluster:\n    Type: Custom::EKSCluster", "  Queue:\n    Type: AWS::SQS::Queue"}
	retained       = edit{"#attribute", "DeletionPolicy: Retain"}
)

func TestAClusterThatStaysNeedsItsKey(t *testing.T) {
	project := files{rootFile: undecided + plainProject[rootFile]}.edited(t, edit{"#resource", keyResource + "\n  " + aliasResource})
	byAlias, byArn := encryptedWith("'"+inKMS+"alias/eks'"), encryptedWith("!GetAtt Key.Arn")
	stored := func(name string) edit {
		return edit{"  Topic:", "  Entry: {Type: AWS::SSM::Parameter, Properties: {Name: " + name + ", Value: !GetAtt Key.Arn}}\n  Topic:"}
	}
	const lost, doubted = "Cluster: none; Key: delete", "Cluster: none; Key: unknown"
	planCases(t, project, rootFile, []projectCase{
		{reason: "it is replaced behind its alias", both: byAlias, change: keyRotated, status: cli.Destroys, actions: lost},
		{reason: "the alias is a reference", both: encryptedWith("!Sub '" + inKMS + "${Alias}'"), change: keyRotated, status: cli.Destroys, actions: lost},
		{reason: "the alias stands alone", both: encryptedWith("!Ref Alias"), change: keyRotated, status: cli.Destroys, actions: lost},
		{reason: "the alias may be the same", both: encryptedWith("!Sub '" + inKMS + "alias/${AWS::StackName}-x'"), change: keyRotated, status: cli.Unknown, actions: doubted},
		{
			reason: "a condition chooses the alias's name", change: keyDisabled, status: cli.Destroys, actions: "Cluster: none; Key: update",
			both: encryptedWith("!Sub 'alias/${AWS::StackName}'").and("AliasName: alias/eks", "AliasName: !If [Maybe, !Sub 'alias/${AWS::StackName}', alias/eks]"),
		},
		{reason: "the old key is retained", both: byAlias.and("Key: {", "Key: {DeletionPolicy: Retain, "), change: keyRotated, actions: "Cluster: none"},
		{reason: "or may be", both: byAlias.and("Key: {", "Key: {DeletionPolicy: !If [Maybe, Retain, Delete], "), change: keyRotated, status: cli.Unknown, actions: doubted},
		{reason: "it is disabled", both: byArn, change: keyDisabled, status: cli.Destroys, actions: "Cluster: none; Key: update"},
		{reason: "it may be disabled", both: byArn, change: edit{"Description: secrets", "Enabled: !ImportValue on"}, status: cli.Unknown, actions: doubted},
		{reason: "it is enabled", both: byArn.and(keyDisabled...), change: edit{"Enabled: false", "Enabled: true"}, actions: "Cluster: none"},
		{reason: "it changes in place", both: byArn, change: edit{"secrets", "other"}, actions: "Cluster: none"},
		{reason: "it is one branch", both: encryptedWith("!If [Maybe, !GetAtt Key.Arn, other]"), change: keyDisabled, status: cli.Unknown, actions: doubted},
		{reason: "its alias is one branch within a text", both: encryptedWith("!Sub ['" + inKMS + "${A}', {A: !If [Maybe, !Ref Alias, other]}]"), change: keyDisabled, status: cli.Unknown, actions: doubted},
		{
			reason: "a secret holds it", both: encryptedWith("'{{resolve:secretsmanager:key}}'").and("Custom::EKSCluster", "Custom::AWSCDK-EKS-Cluster", "  Topic:", "  Secret: {Type: AWS::SecretsManager::Secret, Properties: {SecretString: !GetAtt Key.Arn}}\n  Topic:"),
			change: keyDisabled, status: cli.Unknown, actions: doubted,
		},
		{reason: "it gains an undecided condition", both: byAlias, change: edit{"Key: {", "Key: {Condition: Maybe, "}, status: cli.Unknown, actions: doubted},
		{reason: "a literal ID may be its own", both: encryptedWith("'" + inKMS + "key/1234'"), change: keyRotated, status: cli.Unknown, actions: doubted},
		{reason: "unless the user knows better", both: encryptedWith("'" + inKMS + "key/1234'"), change: keyRotated, flags: "--skip Key", actions: "Cluster: none; Key: none"},
		{reason: "a path that ends like a key's is none", both: encryptedWith("monkey/1234"), change: keyRotated, actions: "Cluster: none"},
		{reason: "an import is taken for another key", both: encryptedWith("!ImportValue key"), change: keyRotated, actions: "Cluster: none"},
		{reason: "another key goes", both: byAlias.and("  Topic:", "  Spare: {Type: AWS::KMS::Key}\n  Topic:"), change: edit{"  Spare:", "  #"}, actions: "Cluster: none"},
		{reason: "it is stored under a version", both: encryptedWith("'{{resolve:ssm:/prod/key:1}}'").and(stored("/prod/key")...), change: keyDisabled, status: cli.Unknown, actions: doubted},
		{reason: "or under another spelling", both: encryptedWith("'{{resolve:ssm:/prod/key}}'").and(stored("!Sub '/${AWS::StackName}/key'")...), change: keyDisabled, status: cli.Unknown, actions: doubted},
		{reason: "but not under another name", both: encryptedWith("'{{resolve:ssm:/prod/key}}'").and(stored("/test/key")...), change: keyDisabled, actions: "Cluster: none"},
		{
			reason: "a custom resource is given it", both: encryptedWith("!GetAtt Copy.Arn").and("  Topic:", "  Copy: {Type: Custom::Copy, Properties: {Arn: !GetAtt Key.Arn}}\n  Topic:"),
			change: keyDisabled, status: cli.Unknown, actions: doubted,
		},
		{reason: "it is added and disabled", both: edit{"Key: {", "Key: {DeletionPolicy: Retain, "}, change: byArn.and(keyDisabled...), status: cli.Destroys, actions: "Cluster: update; Key: update"},
		{reason: "an entry's attribute gives it", both: encryptedWith("!GetAtt Entry.Value").and(stored("/prod/key")...), change: keyDisabled, status: cli.Unknown, actions: doubted},
		{reason: "the cluster has none", change: keyRotated, actions: "Cluster: none"},

		{reason: "a rollback would delete a new key", change: byArn, status: cli.Invalid, actions: "Cluster: refuse", says: "Retain"},
		{reason: "also behind its alias", change: byAlias, status: cli.Invalid, actions: "Cluster: refuse", says: "Retain"},
		{reason: "not if it is retained", change: byArn.and("Key: {", "Key: {DeletionPolicy: Retain, "), actions: "Cluster: update"},
		{reason: "nor if it is from elsewhere", change: encryptedWith("!ImportValue key"), actions: "Cluster: update"},
	})
}

func TestAClusterThatStaysNeedsItsRole(t *testing.T) {
	project := files{rootFile: undecided + plainProject[rootFile]}.edited(t, edit{"#resource", roleResource})
	byArn, roleRemoved := edit{someRole, "!GetAtt Role.Arn"}, edit{"  Role:", "  #"}
	planCases(t, project, rootFile, []projectCase{
		{reason: "it is named in a string", change: roleRenamed, status: cli.Destroys, actions: "Cluster: none; Role: replace"},
		{reason: "in another letter case, under a path", both: edit{"role/cluster", "role/eks/Cluster"}, change: roleRemoved, status: cli.Destroys, actions: "Cluster: none; Role: delete"},
		{reason: "the name may be the same", both: edit{someRole, "!Sub 'arn:aws:iam::1:role/${AWS::StackName}ter'"}, change: roleRenamed, status: cli.Unknown, actions: "Cluster: none; Role: unknown"},
		{reason: "the name may be generated", both: edit{"RoleName: cluster", "", "role/cluster", "role/prod-Role-1A2B3C4D5E6F"}, change: roleRemoved, status: cli.Unknown, actions: "Cluster: none; Role: unknown"},
		{reason: "for another role", both: edit{"RoleName: cluster", "", "role/cluster", "role/prod-Other-1A2B3C4D5E6F"}, change: roleRemoved, actions: "Cluster: none"},
		{
			reason: "a stack set's text names it", both: edit{someRole, "!ImportValue role", "  Topic:", "  Fleet: {Type: AWS::CloudFormation::StackSet, Properties: {TemplateBody: '{RoleArn: " + someRole + "}'}}\n  Topic:"},
			change: roleRemoved, status: cli.Unknown, actions: "Cluster: none; Role: unknown",
		},
		{
			reason: "the deploy attaches to the cluster", both: clusterRemoved.and("#property", "ManagementPolicies: [Observe]", "#config", "name: prod"),
			change: roleRemoved.and(clusterRemoved[1], clusterRemoved[0]), status: cli.Destroys, actions: "Cluster: none; Role: delete",
		},
		{reason: "its path is unknown", both: edit{someRole, "!Sub 'arn:aws:iam::1:role${AWS::StackName}cluster'"}, change: roleRemoved, status: cli.Unknown, actions: "Cluster: none; Role: unknown"},
		{
			reason: "a condition chooses its name", change: roleRemoved, status: cli.Unknown, actions: "Cluster: none; Role: unknown",
			both: edit{"RoleName: cluster", "RoleName: !If [Maybe, !Ref 'AWS::StackName', other]", someRole, "!Sub 'arn:aws:iam::1:role/${AWS::StackName}'"},
		},
		{reason: "the name is another", both: edit{"role/cluster", "role/my-cluster"}, change: roleRenamed, actions: "Cluster: none"},
		{reason: "the old role is kept", change: roleRenamed.and("Role: {", "Role: {UpdateReplacePolicy: Retain, "), actions: "Cluster: none"},
		{reason: "the cluster is retained", both: byArn.and(retained...), change: clusterRemoved.and(roleRemoved...), status: cli.Destroys, actions: "Cluster: none; Role: delete"},
		{reason: "or orphaned", both: byArn.and("#property", "DeletionPolicy: Orphan"), change: clusterRemoved.and(roleRemoved...), status: cli.Destroys, actions: "Cluster: none; Role: delete"},
		{reason: "with its role", both: byArn.and(retained...), change: clusterRemoved, actions: "Cluster: none"},
		{
			reason: "a function computes its ARN", both: retained.and(someRole, "!Select [0, !Split [' ', !GetAtt Role.Arn]]"), change: clusterRemoved.and(roleRemoved...),
			status: cli.Unknown, actions: "Cluster: none; Role: unknown",
		},
		{reason: "the cluster goes too", both: byArn, change: clusterRemoved.and(roleRemoved...), status: cli.Destroys, actions: "Cluster: delete"},
	})
	inS3 := edit{"eks/eks.yaml", "s3://bucket/eks-1.yaml", "Eks: {", "Eks: {DeletionPolicy: Retain, "}
	planCases(t, nestedProject, rootFile, []projectCase{
		{reason: "it is given to a retained stack in S3", both: inS3, change: edit{"  Eks:", "  #", "  Iam:", "  Topic: {Type: AWS::SNS::Topic} #"}, status: cli.Unknown, actions: "Eks: none; Iam/Role: unknown"},
	})
}

func TestARoleBehindAnUndecidedChoice(t *testing.T) {
	const (
		mappings = "Mappings: {M: {us-east-1: {Arn: '" + someRole + "', Name: cluster, List: [cluster], Other: a}, eu-west-1: {Arn: b, Name: b, List: [b], Other: b}}}\n"
		lookup   = "!FindInMap [M, !Ref 'AWS::Region', "
		doubted  = "Cluster: none; Role: unknown"
	)
	named := func(text, x string) edit {
		return edit{"roleArn: " + someRole, "roleArn: !Sub ['arn:aws:iam::123456789012:role/" + text + "', {X: " + x + "}]"}
	}
	planCases(t, files{rootFile: mappings + undecided + plainProject[rootFile]}.edited(t, edit{"#resource", roleResource}), rootFile, []projectCase{
		{reason: "a mapping has its ARN", both: edit{"roleArn: " + someRole, "roleArn: " + lookup + "Arn]"}, change: roleRenamed, status: cli.Unknown, actions: doubted},
		{reason: "or its name", both: named("${X}", lookup+"Name]"), change: roleRenamed, status: cli.Unknown, actions: doubted},
		{reason: "in a list", both: named("${X}", "!Select [0, "+lookup+"List]]"), change: roleRenamed, status: cli.Unknown, actions: doubted},
		{reason: "as the default", both: named("${X}", lookup+"Other, {DefaultValue: cluster}]"), change: roleRenamed, status: cli.Unknown, actions: doubted},
		{reason: "under another key", both: named("${X}", lookup+"Other]"), change: roleRenamed, actions: "Cluster: none"},
		{reason: "a branch has its name", both: named("${X}", "!If [Maybe, cluster, b]"), change: roleRenamed, status: cli.Unknown, actions: doubted},
		{reason: "no branch has", both: named("${X}", "!If [Maybe, a, b]"), change: roleRenamed, actions: "Cluster: none"},
		{reason: "there are too many to try", both: named("z"+strings.Repeat("${X}", 40), "!If [Maybe, a, b]"), change: roleRenamed, status: cli.Unknown, actions: doubted},
	})
}

func TestAResourceThatBecomesAParameter(t *testing.T) {
	planCases(t, plainProject.edited(t, edit{"#config", "name: !Ref Topic"}), rootFile, []projectCase{
		{reason: "it may have another value", change: edit{"Resources:\n  Topic: {Type: AWS::SNS::Topic}", "Parameters: {Topic: {Type: String}}\nResources:"}, status: cli.Unknown, actions: "Cluster: unknown"},
	})
}

func TestAKeyOrRoleInAnotherStack(t *testing.T) {
	eks := stackArtifact("Eks", anywhere)
	assembly := files{
		"manifest.json": manifest(eks, stackArtifact("Keys", anywhere)),
		"Eks.yaml":      plainProject.edited(t, encryptedWith("!ImportValue key"))[rootFile],
		"Keys.yaml":     "Resources:\n  " + keyResource + "\n  " + roleResource + "\nOutputs: {Arn: {Value: !GetAtt Key.Arn, Export: {Name: key}}}",
	}
	planCases(t, assembly, ".", []projectCase{
		{reason: "the key is disabled", change: keyDisabled, status: cli.Destroys, actions: "Eks/Cluster: none; Keys/Key: update", says: "Eks/Cluster stays"},
		{reason: "the role is replaced", change: roleRenamed, status: cli.Destroys, actions: "Eks/Cluster: none; Keys/Role: replace"},
		{reason: "in another account", both: edit{anywhere, "999999999999/us-east-1"}, change: roleRenamed, actions: "Eks/Cluster: none"},
		{reason: "a stack that leaves the app keeps its needs", change: keyDisabled.and(eks+", ", ""), flags: "--skip Eks", status: cli.Destroys, actions: "Keys/Key: update"},
	})

	t.Run("a stack that is not picked keeps them too", func(t *testing.T) {
		deploy(t, files{rootFile: assembly["Keys.yaml"]})
		assembly.edited(t, keyDisabled.and(`"Keys"`, `"app"`)).write(t, "cdk.out")
		run(t, "cdk.out", "--stack", "app").expect(t, cli.Destroys, "app/Key: update", "")
	})
}

func TestALiveClusterOutsideTheTemplatesNeedsItsRole(t *testing.T) {
	account := deploy(t, plainProject).Account
	account.PutStack(simulator.Stack{
		ID: account.NewStackID("iam"), Status: "UPDATE_COMPLETE", Template: "Resources: {Role: {Type: AWS::IAM::Role}, Spare: {Type: AWS::IAM::Role}}",
		Resources: []simulator.StackResource{{LogicalID: "Role", PhysicalID: "cluster", Type: "AWS::IAM::Role"}, {LogicalID: "Spare", PhysicalID: "spare", Type: "AWS::IAM::Role"}},
	})
	files{"role.yaml": "Resources: {Role: {Type: AWS::IAM::Role}}", "spare.yaml": "Resources: {Spare: {Type: AWS::IAM::Role}}"}.write(t, ".")
	run(t, "--stack", "iam", "role.yaml").expect(t, cli.OK, "", "")
	run(t, "--stack", "iam", "spare.yaml").expect(t, cli.Destroys, "Role: delete", account.Clusters()[0])

	// Not if the same deploy deletes the cluster.
	files{"manifest.json": manifest(stackArtifact("app", anywhere), stackArtifact("iam", anywhere)), "app.yaml": "{}", "iam.yaml": "{}"}.write(t, "cdk.out")
	run(t, "cdk.out").expect(t, cli.Destroys, "app/Cluster: delete", "")

	account.Deny("ListClusters")
	run(t, "--stack", "iam", "spare.yaml", "--fail-on", "warning").expect(t, cli.FailOn, "iam: none", "eks:ListClusters")
}

func TestANewLogicalID(t *testing.T) {
	var (
		moved = edit{"  Cluster:", "  Moved:"}
		nodes = edit{"#resource", "Nodes: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !Ref Cluster}}"}
		other = "  Other:" + clusterResource(someRole) + "  Topic:"
	)
	planCases(t, files{rootFile: undecided + plainProject[rootFile]}, rootFile, []projectCase{
		{reason: "plan says how to move", change: moved, status: cli.Destroys, actions: "Moved: create; Cluster: delete", says: "TakeOverFrom"},
		{reason: "a retained cluster is replaced too", both: retained, change: moved, status: cli.Destroys, actions: "Moved: create; Cluster: none", says: "this is a replacement"},
		{reason: "so is an orphaned one", both: edit{"#property", "DeletionPolicy: Orphan"}, change: moved, status: cli.Destroys, actions: "Moved: create; Cluster: none"},
		{reason: "it may be", both: retained, change: edit{"DeletionPolicy:", "Condition: Maybe\n    DeletionPolicy:", "  Topic:", other}, status: cli.Unknown, actions: "Other: create; Cluster: unknown"},
		{reason: "a stack in S3 may hold the new one", both: retained, change: clusterRemoved.and("#resource", "Eks: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: 's3://b/a'}}"), status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "one that stays is not", both: retained, change: edit{"  Topic:", other}, actions: "Other: create; Cluster: none"},
		{reason: "nor is one that is only observed", both: edit{"#property", "ManagementPolicies: [Observe]", "#config", "name: prod"}, change: clusterRemoved.and("  Topic:", other), actions: "Other: create; Cluster: none"},
		{reason: "attaching is no replacement", both: retained.and("#config", "name: prod"), change: moved.and("#property", "ManagementPolicies: [Observe]"), actions: "Moved: none; Cluster: none"},
		{
			reason: "the provider takes a false condition for no removal", both: nodes.and("#attribute", "Condition: Wanted", "Conditions: {", "Conditions: {Wanted: !Equals [a, a], "),
			change: edit{"[a, a]", "[a, b]", "  Topic:", other, "!Ref Cluster", "!Ref Other"}, status: cli.Destroys, actions: "Other: create; Cluster: delete; Nodes: replace",
		},
		{reason: "a cluster in use may get a neighbour", both: nodes, change: edit{"  Topic:", other}, actions: "Other: create; Cluster: none"},
		{
			reason: "the provider refuses it for a cluster in use", both: nodes, change: moved.and("!Ref Cluster", "!Ref Moved"),
			status: cli.Invalid, actions: "Moved: refuse; Cluster: delete; Nodes: replace", says: "NewLogicalID",
		},
	})
}

func TestLiftedProtection(t *testing.T) {
	const lifts = "--fail-on lifts-protection"
	var cases []projectCase
	for place, lines := range map[string][]string{
		"#attribute": {"DeletionPolicy: Retain", "UpdateReplacePolicy: Retain"},
		"#property":  {"DeletionPolicy: Orphan", "ManagementPolicies: [Observe, Create, Update]"},
	} {
		for _, line := range lines {
			cases = append(cases,
				projectCase{reason: line + " goes", both: edit{place, line}, change: edit{line, ""}, flags: lifts, status: cli.FailOn, actions: "Eks/Cluster: none"},
				projectCase{reason: line + " comes", change: edit{place, line}, flags: lifts, actions: "Eks/Cluster: none"},
			)
		}
	}
	planCases(t, nestedProject, rootFile, append(cases,
		projectCase{reason: "around it", both: edit{"Eks: {", "Eks: {DeletionPolicy: Retain, "}, change: edit{"DeletionPolicy: Retain, ", ""}, flags: lifts, status: cli.FailOn, actions: "Eks/Cluster: none"},
		projectCase{reason: "perhaps", both: retained, change: edit{"Policy: Retain", "Policy: !ImportValue policy"}, flags: lifts, status: cli.Unknown, actions: "Eks/Cluster: none"},
	))
}

func TestValuesThatTheProjectWrites(t *testing.T) {
	project := files{rootFile: "Parameters: {Name: {Type: String}}\n" + plainProject[rootFile]}.edited(t, edit{
		"#resource", roleResource + "\n  Shared: {Type: AWS::SSM::Parameter, Properties: {Name: /eks/role, Value: !GetAtt Role.Arn}}",
	})
	reads := func(expression string) edit { return edit{someRole, expression} }
	var (
		dynamic = reads("'{{resolve:ssm:/eks/role}}'")
		typed   = reads("!Ref Name").and("Type: String", "Type: 'AWS::SSM::Parameter::Value<String>', Default: /eks/role")
		other   = edit{"Value: !GetAtt Role.Arn", "Value: arn:aws:iam::123456789012:role/other"}
	)
	const replaced, unknown = "Cluster: replace", "Cluster: unknown"
	planCases(t, project, rootFile, []projectCase{
		{reason: "a dynamic reference stays", both: dynamic, actions: "Cluster: none"},
		{reason: "its writer changes", both: dynamic, change: roleRenamed, status: cli.Destroys, actions: replaced},
		{reason: "or may", both: dynamic, change: other, status: cli.Unknown, actions: unknown},
		{reason: "it is part of a text", both: reads("'arn:aws:iam::123456789012:role/{{resolve:ssm:/eks/role}}'").and("!GetAtt Role.Arn", "one"), change: edit{"Value: one", "Value: two"}, status: cli.Destroys, actions: replaced},
		{reason: "it names its writer", both: reads("!Sub '{{resolve:ssm:${Shared}}}'"), change: roleRenamed, status: cli.Destroys, actions: replaced},
		{reason: "its name may be the writer's", both: reads("!Sub '{{resolve:ssm:/${Name}/role}}'"), change: other, status: cli.Unknown, actions: unknown},
		{reason: "its name is an ARN", both: reads("'{{resolve:ssm:arn:aws:ssm:us-east-1:1:parameter/eks/role}}'"), change: other, status: cli.Unknown, actions: unknown},
		{reason: "its name is another", both: reads("!Sub '{{resolve:ssm:/${Name}/other}}'"), change: other, actions: "Cluster: none"},
		{reason: "it pins a version", both: reads("'{{resolve:ssm:/eks/role:1}}'"), change: other, actions: "Cluster: none"},
		{reason: "the project starts to write it", both: dynamic.and("Name: /eks/role", "Name: /before"), change: edit{"/before", "/eks/role"}, status: cli.Unknown, actions: unknown},
		{reason: "a parameter's type reads it", both: typed, change: roleRenamed, status: cli.Destroys, actions: replaced},
		{reason: "a parameter gets such a type", both: reads("!Ref Name"), change: edit{"Type: String", "Type: 'AWS::SSM::Parameter::Value<String>'"}, status: cli.Unknown, actions: unknown},
		{
			reason: "a secret changes", both: edit{"Custom::EKSCluster", "AWS::EKS::Cluster", "#property", "Name: '{{resolve:secretsmanager:name}}'", "  Topic:", "  Secret: {Type: AWS::SecretsManager::Secret, Properties: {SecretString: one}}\n  Topic:", "Config:", "Other:"},
			change: edit{"String: one", "String: two"}, status: cli.Unknown, actions: unknown,
		},
		{reason: "it depends on itself", change: edit{"!GetAtt Role.Arn", "'x{{resolve:ssm:/eks/role}}'"}, status: cli.Usage, says: "depend on themselves"},
	})

	writer := "Resources: {Shared: {Type: AWS::SSM::Parameter, Properties: {Name: /eks/role, Value: '" + someRole + "'}}}"
	assembly := files{
		"manifest.json": manifest(stackArtifact("Eks", anywhere), stackArtifact("Iam", anywhere), stackArtifact("Twin", anywhere)),
		"Eks.yaml":      plainProject.edited(t, dynamic)[rootFile], "Iam.yaml": writer, "Twin.yaml": "Resources: {} #twin",
	}
	planCases(t, assembly, ".", []projectCase{
		{reason: "a later stack writes it", change: edit{"role/cluster", "role/other"}, status: cli.Destroys, actions: "Eks/Cluster: replace"},
		{reason: "two stacks do", both: edit{"Resources: {} #twin", writer}, actions: "Eks/Cluster: none"},
		{reason: "a second one starts to", change: edit{"Resources: {} #twin", strings.Replace(writer, "role/cluster", "role/other", 1)}, status: cli.Unknown, actions: "Eks/Cluster: unknown"},
		{reason: "and change it", both: edit{"Resources: {} #twin", writer}, change: edit{"role/cluster", "role/other"}, status: cli.Unknown, actions: "Eks/Cluster: unknown"},
	})
}

func TestWhatReplacesOtherTypes(t *testing.T) {
	project := plainProject.edited(t, edit{"#resource", `Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: one, DelaySeconds: 1}}
  Made: {Type: Custom::Maker, Properties: {Size: small}}
  Entry: {Type: AWS::SSM::Parameter, Properties: {Value: left}}
  Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16, InstanceTenancy: default}}
  Spare: {Type: AWS::EC2::VPC}
  Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.1.0/24}}`, "subnet-0000000a", "!Ref Subnet"})
	named := func(name string) edit { return edit{"#config", "name: " + name} }
	consents := edit{"#property", "ReplaceOnChanges: [resourcesVpcConfig.subnetIds]"}
	planCases(t, project, rootFile, []projectCase{
		{reason: "a create-only property", both: named("!Ref Queue"), change: edit{"QueueName: one", "QueueName: two"}, status: cli.Destroys, actions: "Cluster: replace"},
		{reason: "another property", both: named("!Ref Queue"), change: edit{"Seconds: 1", "Seconds: 2"}, actions: "Cluster: none"},
		{reason: "a type without a schema", both: named("!Ref Made"), change: edit{"small", "large"}, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "an attribute that shows a property", both: named("!GetAtt Entry.Value"), change: edit{"left", "right"}, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "a conditional replacement", both: consents, change: edit{"default", "dedicated"}, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "a new subnet in the same VPC", change: edit{"10.0.1.0", "10.0.2.0"}, actions: "Cluster: update"},
		{reason: "in a new VPC", change: edit{"10.0.0.0", "10.1.0.0"}, status: cli.Invalid, actions: "Cluster: refuse", says: "another VPC"},
		{reason: "in another VPC", change: edit{"!Ref Vpc", "!Ref Spare"}, status: cli.Invalid, actions: "Cluster: refuse", says: "another VPC"},
		{reason: "a new cluster may be there", both: consents, change: edit{"10.0.0.0", "10.1.0.0"}, status: cli.Destroys, actions: "Cluster: replace"},
	})
}

func TestExitFourIsNeeded(t *testing.T) {
	var (
		version = edit{`"1.35"`, "!ImportValue version"}
		tags    = edit{"#config", "tags: !ImportValue tags"}
		maybe   = edit{"#attribute", "Condition: Maybe"}
	)
	const unknown = "Cluster: unknown"
	planCases(t, files{rootFile: undecided + plainProject[rootFile]}, rootFile, []projectCase{
		{reason: "a version loses no cluster", change: version, flags: "--fail-on widens-access,drift", actions: unknown},
		{reason: "but may be one-way", change: version, flags: "--fail-on one-way", status: cli.Unknown, actions: unknown},
		{reason: "or bring a warning", change: version, flags: "--fail-on warning", status: cli.Unknown, actions: unknown},
		{reason: "tags cannot", change: tags, flags: "--fail-on one-way,warning", actions: unknown},
		{reason: "they may be a change", change: tags, flags: "--fail-on change", status: cli.Unknown, actions: unknown},
		{reason: "a condition that holds anyway", change: tags.and(upgrade...), flags: "--fail-on change,one-way", status: cli.FailOn, actions: unknown},
		{reason: "a role may replace it", change: edit{someRole, "!ImportValue role"}, status: cli.Unknown, actions: unknown},
		{reason: "an observer replaces nothing", both: edit{"#property", "ManagementPolicies: [Observe]", "#config", "name: prod"}, change: edit{"name: prod", "name: !ImportValue name"}, actions: unknown},
		{reason: "an update under an undecided condition", both: maybe, change: upgrade, actions: unknown},
		{reason: "a replacement under one", both: maybe, change: edit{"role/cluster", "role/other"}, status: cli.Unknown, actions: unknown},
		{reason: "a removal under one", both: maybe, change: clusterRemoved, status: cli.Unknown, actions: unknown},
		{reason: "a new one may remove it", change: maybe, status: cli.Unknown, actions: unknown},
		{reason: "unless it is retained", both: edit{"#attribute", "#attribute\n    DeletionPolicy: Retain"}, change: maybe, actions: unknown},
		{reason: "dropping one does not", both: maybe, change: edit{"Condition: Maybe", ""}, actions: unknown},
		{reason: "the old side has a key twice", both: edit{"#resource", "Topic: {Type: AWS::SQS::Queue}"}, change: edit{"Topic: {Type: AWS::SQS", "#"}, actions: "Cluster: none; old/root.yaml: none", says: "duplicate key"},
		{reason: "the new side must not", change: edit{"#resource", "Topic: {Type: AWS::SQS::Queue}"}, status: cli.Usage, says: "duplicate key"},
	})

	quickStart := files{rootFile: "Resources: {Eks: {Type: AWSQS::EKS::Cluster, Properties: {Version: '1.35', LambdaRoleName: one, ResourcesVpcConfig: {SubnetIds: [a, b]}}}}"}
	planCases(t, quickStart, rootFile, []projectCase{
		{reason: "the Quick Start's cluster is upgraded", change: edit{"1.35", "1.36"}, actions: "Eks: update", says: `"oneWay": true`},
		{reason: "a property of its own changes", change: edit{"one", "two"}, actions: "Eks: update", says: "LambdaRoleName"},
		{reason: "a subnet replaces it", change: edit{"[a, b]", "[a, c]"}, status: cli.Destroys, actions: "Eks: replace"},
		{reason: "or may", change: edit{"[a, b]", "!ImportValue subnets"}, status: cli.Unknown, actions: "Eks: unknown"},
	})
}
