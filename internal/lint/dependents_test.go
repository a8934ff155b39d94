package lint

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// found lists the problems, and then the warnings, by logical ID and path.
func found(t *testing.T, text string) string {
	t.Helper()
	var all []string
	report := checkText(t, text, nil)
	for _, problem := range report.Problems {
		all = append(all, problem.LogicalID+"."+problem.Path)
	}
	for _, warning := range report.Warnings {
		all = append(all, "warning "+warning.LogicalID+"."+warning.Path)
	}
	return strings.Join(all, ", ")
}

func dependent(logicalID, kind, properties string) string {
	return "  " + logicalID + ":\n    Type: AWS::EKS::" + kind + "\n    Properties: {ClusterName: !Ref Cluster, " + properties + "}\n"
}

func TestDependents(t *testing.T) {
	const native = "Resources:\n  Cluster: {Type: AWS::EKS::Cluster, Properties: {Version: '1.33'}}\n"
	const elsewhere = "Parameters: {Cluster: {Type: String}}\nResources:\n"
	at33, admin := cluster(required+"version: '1.33'"), dependent("Admin", "AccessEntry", "PrincipalArn: a")
	nodes := func(properties string) string { return dependent("Nodes", "Nodegroup", properties) }
	dns := func(logicalID string) string { return dependent(logicalID, "Addon", "AddonName: coredns") }
	for reason, tc := range map[string]struct{ text, want string }{
		"nodes that follow":                 {at33 + nodes("Version: !GetAtt Cluster.Version"), ""},
		"no AL2 nodes can be at 1.33":       {elsewhere + nodes("Version: '1.33', AmiType: AL2_x86_64"), "Nodes.AmiType"},
		"nor follow a cluster there":        {at33 + nodes("Version: !GetAtt Cluster.Version, AmiType: AL2_x86_64"), "Nodes.AmiType"},
		"but they may have stayed behind":   {at33 + nodes("AmiType: AL2_x86_64"), "warning Nodes.AmiType"},
		"in a native cluster too":           {native + nodes("AmiType: AL2_x86_64"), "warning Nodes.AmiType"},
		"a release of another version":      {at33 + nodes("Version: '1.33', ReleaseVersion: 1.32.0-1"), "Nodes.ReleaseVersion"},
		"the live cluster may be ahead too": {at33 + nodes("Version: '1.34'"), "warning Nodes.Version"},
		"nodes that the defaults leave out": {at33 + nodes("Version: '1.33', AmiType: AL2_x86_64") + "    Condition: Prod", "Nodes.AmiType"},
		"the default mode":                  {at33 + admin, "warning Admin.ClusterName"},
		"a mode that allows entries":        {cluster(required+"accessConfig: {authenticationMode: API}") + admin, ""},
		"an unknown mode":                   {cluster(required+"accessConfig: {authenticationMode: !Ref Open}") + admin, ""},
		"an observed cluster":               {withPolicies("[Observe]") + admin, ""},
		"an adopted cluster":                {withPolicies("[Observe, Update]") + admin, ""},
		"one name twice":                    {at33 + dns("A") + dns("B"), "B.AddonName"},
		"under one condition":               {at33 + dns("A") + "    Condition: Public\n" + dns("B") + "    Condition: Public", "B.AddonName"},
		"under different conditions":        {at33 + dns("A") + "    Condition: Public\n" + dns("B") + "    Condition: Private", ""},
		"two generated names":               {at33 + nodes("") + dependent("More", "Nodegroup", ""), ""},
	} {
		assert.Equal(t, tc.want, found(t, tc.text), reason)
	}
}

func TestAKeyWithoutRetainGetsAWarning(t *testing.T) {
	encrypted := func(beside, policy string) string {
		text := cluster(required + "name: a, encryptionConfig: [{resources: [secrets], provider: {keyArn: !GetAtt Secrets.Arn}}]")
		return strings.Replace(text, " Config: {", beside+" Config: {", 1) + "  Other: {Type: AWS::KMS::Key}\n  Secrets: {Type: AWS::KMS::Key, " + policy + "}"
	}
	const warning = "warning Cluster.Config.encryptionConfig"
	assert.Equal(t, warning, found(t, encrypted("", "")))
	assert.Equal(t, warning, found(t, encrypted("", "DeletionPolicy: RetainExceptOnCreate")))
	assert.Equal(t, warning, found(t, strings.Replace(encrypted("", ""), "!GetAtt Secrets.Arn", "!Sub 'arn:${Alias}'", 1)+
		"\n  Alias: {Type: AWS::KMS::Alias, Properties: {TargetKeyId: !Ref Secrets}}"))
	assert.Empty(t, found(t, encrypted("", "DeletionPolicy: Retain")))
	assert.Empty(t, found(t, encrypted("VersionChanges: {SkipChecks: [key]},", "")))
	assert.Empty(t, found(t, encrypted("ManagementPolicies: [Observe],", "")))
}

func TestATakeOverFromThatDoesNothingGetsAWarning(t *testing.T) {
	takingOver := func(owner, name string) string {
		return strings.Replace(cluster(required+name), "Config: {", "TakeOverFrom: "+owner+", Config: {", 1)
	}
	assert.Empty(t, found(t, takingOver("old-stack/Cluster", "name: a")))
	assert.Empty(t, found(t, takingOver("!Sub '${AWS::StackName}/Old'", "name: !Ref Open")))
	assert.Equal(t, "warning Cluster.TakeOverFrom", found(t, takingOver("old-stack", "name: a")))
	assert.Equal(t, "warning Cluster.TakeOverFrom", found(t, takingOver("old-stack/Cluster", "")))
}
