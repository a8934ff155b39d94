package eject_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/adopt"
	"github.com/ekscfn/ekscfn/internal/command/eject"
	"github.com/ekscfn/ekscfn/internal/command/merge"
	"github.com/ekscfn/ekscfn/internal/command/migration"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

func load(t *testing.T, text string) *template.Document {
	t.Helper()
	doc, err := template.Load("test", strings.NewReader(text))
	require.NoError(t, err)
	return doc
}

func printed(t *testing.T, m *migration.Migration) string {
	t.Helper()
	text, err := m.Document.Encode()
	require.NoError(t, err)
	return string(text)
}

func spellings(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/spellings.yaml")
	require.NoError(t, err)
	return string(text)
}

func stage(name string) template.Parameters {
	return template.Parameters{"Stage": template.NewText(name)}
}

func settingsOf(t *testing.T, text, logicalID string, parameters template.Parameters) spec.Settings {
	t.Helper()
	r := template.NewStack(load(t, text), template.Options{Parameters: parameters}).Resource(logicalID)
	cluster, errs := spec.DecodeCluster(r.Properties.Request(nil))
	require.Empty(t, errs)
	return spec.Flatten(cluster.Config)
}

func TestEjectingAndAdoptingAgainKeepsEverySetting(t *testing.T) {
	source := spellings(t)
	ejection, err := eject.Template(load(t, source), nil)
	require.NoError(t, err)
	adoption, err := adopt.Native(load(t, printed(t, ejection)), nil, "ekscfn")
	require.NoError(t, err)

	for _, name := range []string{"dev", "prod"} {
		assert.Equal(t, settingsOf(t, source, "Cluster", stage(name)), settingsOf(t, printed(t, adoption), "AdoptedNativeCluster", stage(name)), name)
	}
	merged, err := merge.Templates(load(t, source), load(t, printed(t, ejection)))
	require.NoError(t, err)
	assert.Empty(t, merged.Conflicts)
}

func TestTheImportMappingNamesOnlyWhatIsKnown(t *testing.T) {
	identifiers := func(parameters template.Parameters) []map[string]string {
		ejection, err := eject.Template(load(t, spellings(t)), parameters)
		require.NoError(t, err)
		var mapping []struct{ ResourceIdentifier map[string]string }
		require.NoError(t, json.Unmarshal([]byte(strings.Join(ejection.Steps[1].Verbatim, "\n")), &mapping))
		require.Len(t, mapping, 2)
		return []map[string]string{mapping[0].ResourceIdentifier, mapping[1].ResourceIdentifier}
	}
	assert.Equal(t, []map[string]string{{"Name": "dev-eks"}, {"ClusterName": "dev-eks", "FargateProfileName": "apps"}}, identifiers(stage("dev")))
	assert.Equal(t, "(the Name of Cluster)", identifiers(nil)[0]["Name"], "the default may name another stack's cluster")
}

func cluster(beside, config string) string {
	return `
Parameters:
  Open: {Type: String}
  Logs: {Type: CommaDelimitedList, Default: "api,audit"}
  Mode: {Type: String, Default: api}
Resources:
  Cluster:
    Type: Custom::EKSCluster
    Properties: {` + beside + ` Config: {roleArn: r, resourcesVpcConfig: {subnetIds: [a, b]}, ` + config + `}}`
}

func TestNotesSayWhatDoesNotCarryOver(t *testing.T) {
	for text, want := range map[string]string{
		cluster("", ""):                                                                "set the new parameter ClusterName",
		cluster("assumeRoleArn: r,", ""):                                               "cannot express AssumeRoleArn",
		cluster("VersionChanges: {MaxMinorSteps: 2},", ""):                             "cannot express VersionChanges.MaxMinorSteps",
		cluster("", "accessConfig: {authenticationMode: !Ref Mode}"):                   `comes out as "api"`,
		cluster("", "kubeApiServerConfig: {eventTtl: 30m}"):                            "KubeApiServerConfig is a recent property",
		cluster("", "tags: {Fn::Transform: {Name: M}}"):                                "tags of Cluster is copied as it is",
		cluster("", "logging: {clusterLogging: [{enabled: true, types: !Ref Logs}]}"):  "written out for the value [api, audit]",
		cluster("", "logging: {clusterLogging: [{enabled: !Ref Open, types: [api]}]}"): "add them to EnabledTypes yourself",
	} {
		ejection, err := eject.Template(load(t, text), nil)
		require.NoError(t, err, want)
		assert.Contains(t, strings.Join(ejection.Notes, "\n"), want)
	}
}

func TestWhatCannotBeConvertedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"Resources: {}":             "there is no Custom::EKSCluster",
		cluster("", "verzion: '1'"): `did you mean "version"?`,
		"Resources: {C: {Type: Custom::EKSCluster, Properties: {ManagementPolicies: [Observe], Config: {name: a}}}}": "requires RoleArn",
		"Resources: {C: {Type: Custom::EKSCluster, Properties: {Config: {Fn::Transform: {Name: M}}}}}":               "must be written out",
	} {
		_, err := eject.Template(load(t, text), nil)
		assert.ErrorContains(t, err, want)
	}
}

func profile(config string) string {
	return `
Conditions: {Prod: !Equals [!Ref Stage, prod]}
Parameters: {Stage: {Type: String}}
Resources:
  Pods: {Type: Custom::EKSFargateProfile, Properties: {Config: {clusterName: c, fargateProfileName: p, podExecutionRoleArn: r, ` + config + `}}}`
}

func TestAProfilesEmptyTagsAreLeftOut(t *testing.T) {
	for _, tags := range []string{
		`{kept: a, empty: "", sometimes: !If [Prod, b, ""]}`,
		`[{Key: kept, Value: a}, {Key: empty, Value: ""}, {Key: sometimes, Value: !If [Prod, b, ""]}]`,
	} {
		ejection, err := eject.Template(load(t, profile("selectors: [{namespace: a}], tags: "+tags)), nil)
		require.NoError(t, err)
		assert.Contains(t, strings.Join(ejection.Notes, "\n"), "the tag empty of Pods is left out")
		for name, want := range map[string]string{"dev": "[{Key: kept, Value: a}]", "prod": "[{Key: kept, Value: a}, {Key: sometimes, Value: b}]"} {
			ejected := template.NewStack(load(t, printed(t, ejection)), template.Options{Parameters: stage(name)}).Resource("NativePods")
			assert.Equal(t, want, ejected.Properties.Get("Tags").String())
		}
	}

	ejection, err := eject.Template(load(t, cluster("", `tags: {empty: ""}`)), nil)
	require.NoError(t, err)
	assert.Contains(t, printed(t, ejection), "Key: empty", "a cluster's tag may be empty")
}

func TestAProfilesEmptyLabelIsRefused(t *testing.T) {
	_, err := eject.Template(load(t, profile(`selectors: [{namespace: a, labels: {fargate: ""}}]`)), nil)
	assert.ErrorContains(t, err, "takes no label with an empty value")
}
