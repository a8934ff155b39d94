package predict_test

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// projectAspects vary where a cluster is declared and where its values come from.
func projectAspects() aspects {
	return aspects{
		"type":          {"Custom::EKSCluster", "AWS::EKS::Cluster"},
		"depth":         {"1", "0", "2"},
		"nested ID":     {"Eks", "Moved"},
		"nested policy": {"", "DeletionPolicy: Retain", "Condition: Wanted"},
		"nested file":   {"local", "in S3"},
		"cluster loop":  {"", "[One]", "[One, Two]", "!Ref Names"},
		"stack loop":    {"", "[Red]", "[Red, Blue]"},
		"attributes":    {"", "DeletionPolicy: Retain", "UpdateReplacePolicy: Retain", "Condition: Wanted", "DeletionPolicy: !If [Wanted, Retain, Delete]"},
		"policies":      {"", "DeletionPolicy: Orphan", "ReplaceOnChanges: [name, roleArn]", "ManagementPolicies: [Observe, Create, Update]"},
		"name":          {"", "a", "b"},
		"role from":     {"!GetAtt Role.Arn", "!GetAtt Iam.Outputs.Arn", "arn:aws:iam::123456789012:role/fixed"},
		"role":          {"RoleName: a", "RoleName: a, Description: changed", "RoleName: b"},
		"role file":     {"local", "in S3"},
		"setting":       {"", "Tags: [{Key: k, Value: v}]", "KubernetesNetworkConfig: {IpFamily: ipv4}", "DeletionProtection: true"},
		"node group":    {"", "Version: !Ref Version", `Version: "1.32"`},

		"parameter Version": {"1.35", "1.36"},
		"parameter Want":    {"yes", "no"},
		"parameter Names":   {"One,Two", "One", "Two,Three"},
	}
}

// randomProjects draws a project, and the same project after a few edits.
func randomProjects(t *rapid.T) (old, updated revision) {
	all := projectAspects()
	before := all.edited(t, all.first(), 12)
	return projectOf(before), projectOf(all.edited(t, before, 3))
}

// preamble starts each template, and passDown gives a nested stack its parent's parameters.
const (
	preamble = `
Transform: AWS::LanguageExtensions
Parameters:
  Version: {Type: String}
  Want: {Type: String}
  Names: {Type: CommaDelimitedList}
  RoleArn: {Type: String, Default: ""}
  Prefix: {Type: String, Default: ""}
Conditions:
  Wanted: !Equals [!Ref Want, "yes"]
Resources:
`
	passDown = `Version: !Ref Version, Want: !Ref Want, Names: !Join [",", !Ref Names]`
)

func projectOf(c choices) revision {
	r := emptyRevision(c)
	role := "  Role: {Type: AWS::IAM::Role, Properties: {" + c["role"] + "}}\n"
	iam := r.addFile(c["role file"], "Resources:\n"+role+"Outputs: {Arn: {Value: !GetAtt Role.Arn}}")
	root := preamble + role + "  Iam: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: " + iam + "}}\n"
	if c["depth"] == "0" {
		r.files[rootFile] = root + clustersOf(c, c["role from"])
		return r
	}
	child := r.addFile(c["nested file"], preamble+clustersOf(c, "!Ref RoleArn"))
	if c["depth"] == "2" {
		child = r.addFile("local", preamble+"  "+nestedStack("Inner", child, "RoleArn: !Ref RoleArn, Prefix: !Ref Prefix", "")+"\n")
	}
	r.files[rootFile] = root + inLoop(c["stack loop"], "Stacks", func(suffix string) string {
		return nestedStack(c["nested ID"]+suffix, child, fmt.Sprintf(`RoleArn: %s, Prefix: !Sub "x%s"`, c["role from"], suffix), c["nested policy"])
	})
	return r
}

// addFile returns the file's location. As with the CDK's assets, that follows from its content.
func (r revision) addFile(where, text string) string {
	location := fmt.Sprintf("%x.yaml", sha256.Sum256([]byte(text)))
	if where == "in S3" {
		location = "https://bucket.example/" + location
	}
	r.files[location] = text
	return fmt.Sprintf("%q", location)
}

func nestedStack(logicalID, location, parameters, attribute string) string {
	return fmt.Sprintf("%q: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: %s, Parameters: {%s, %s}}, %s}",
		logicalID, location, passDown, parameters, attribute)
}

// inLoop declares resources once, or for each item of a collection with the item as their suffix.
func inLoop(collection, name string, declare func(suffix string) string) string {
	if collection == "" {
		return "  " + strings.ReplaceAll(declare(""), "\n", "\n  ") + "\n"
	}
	return fmt.Sprintf("  Fn::ForEach::%s: [Item, %s, {%s}]\n", name, collection, strings.ReplaceAll(declare("${Item}"), "\n", ", "))
}

func clustersOf(c choices, roleArn string) string {
	return inLoop(c["cluster loop"], "Clusters", func(suffix string) string {
		name := ""
		if c["name"] != "" {
			name = fmt.Sprintf(`Name: !Sub "${Prefix}%s%s"`, c["name"], suffix)
		}
		properties := joinMembers(name, c["setting"], "Version: !Ref Version", "RoleArn: "+roleArn,
			"ResourcesVpcConfig: {SubnetIds: [subnet-00000001, subnet-00000002]}")
		if c["type"] == "Custom::EKSCluster" {
			properties = joinMembers("ServiceToken: !ImportValue token", c["policies"], "Config: {"+properties+"}")
		}
		resources := fmt.Sprintf(`"Cluster%s": {Type: %q, Properties: {%s}, %s}`, suffix, c["type"], properties, c["attributes"])
		if c["node group"] != "" {
			resources += fmt.Sprintf("\n"+`"Nodes%s": {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !Ref "Cluster%[1]s", %s}, %s}`,
				suffix, c["node group"], c["attributes"])
		}
		return resources
	})
}
