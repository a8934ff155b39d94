package command

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/template"
)

// A shape writes entry i of a large template, in JSON.
type shape func(i int) (section, entry string)

const benchCluster = `"Cluster%d": {"Type": "Custom::EKSCluster", "Properties": {"ServiceToken": "arn", "Config": {"version": "VERSION",
  "roleArn": %s, "resourcesVpcConfig": {"subnetIds": {"Fn::ImportValue": "subnets"}}}}}`

func benchShapes() map[string]shape {
	return map[string]shape{
		"other resources": func(i int) (string, string) {
			statement := `{"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": {"Fn::Sub": "arn:${AWS::Partition}:s3:::b/*"}}`
			return "Resources", fmt.Sprintf(`"Role%d": {"Type": "AWS::IAM::Role", "Properties": {"Statement": [%s]}}`, i, strings.Repeat(statement+",\n  ", 16)+statement)
		},
		"clusters": func(i int) (string, string) {
			return "Resources", fmt.Sprintf(benchCluster, i+1, `{"Fn::GetAtt": ["Role0", "Arn"]}`)
		},
		"reference chain": func(i int) (string, string) {
			return "Resources", fmt.Sprintf(`"Role%d": {"Type": "AWS::IAM::Role", "Properties": {"RoleName": {"Fn::Sub": "${Role%d}-a"}, "Description": %q}}`,
				i, i+1, strings.Repeat("x", 150))
		},
		"mapping": func(i int) (string, string) {
			return "Mappings", fmt.Sprintf(`"Map%d": {"a": {"b": "c", "d": ["e", "f"]}}`, i)
		},
	}
}

// writeTemplate writes a template that has about this size in JSON, with one cluster or more at this version.
func writeTemplate(b *testing.B, entry shape, size int, format template.Format, version string) string {
	b.Helper()
	entries := map[string][]string{"Resources": {fmt.Sprintf(benchCluster, 0, `{"Fn::GetAtt": ["Role0", "Arn"]}`)}}
	roles := 0
	for i := 0; size > 0; i++ {
		section, text := entry(i)
		entries[section], size = append(entries[section], text), size-len(text)
		if strings.HasPrefix(text, `"Role`) {
			roles++
		}
	}
	entries["Resources"] = append(entries["Resources"], fmt.Sprintf(`"Role%d": {"Type": "AWS::IAM::Role"}`, roles))
	text := fmt.Sprintf(`{"Mappings": {%s}, "Resources": {%s}}`, strings.Join(entries["Mappings"], ",\n "), strings.Join(entries["Resources"], ",\n "))
	content := []byte(strings.ReplaceAll(text, "VERSION", version))
	if format == template.YAML {
		doc, err := template.Load("generated", bytes.NewReader(content))
		require.NoError(b, err)
		doc.Format = format
		content, err = doc.Encode()
		require.NoError(b, err)
	}
	path := filepath.Join(b.TempDir(), "template")
	require.NoError(b, os.WriteFile(path, content, 0o600))
	return path
}

// BenchmarkCommands shows linear growth as the same MB/s at each size.
func BenchmarkCommands(b *testing.B) {
	for shapeName, entry := range benchShapes() {
		for formatName, format := range map[string]template.Format{"JSON": template.JSON, "YAML": template.YAML} {
			for _, size := range []int{10_000, 300_000, 2_000_000} {
				b.Run(fmt.Sprintf("%s/%s/%dkB", shapeName, formatName, size/1000), func(b *testing.B) {
					old, updated := writeTemplate(b, entry, size, format, "1.32"), writeTemplate(b, entry, size, format, "1.33")
					benchmarkCommand(b, size, "validate", old)
					benchmarkCommand(b, size, "plan", old, updated)
					benchmarkCommand(b, size, "merge", old, old)
				})
			}
		}
	}
}

func benchmarkCommand(b *testing.B, size int, args ...string) {
	b.Helper()
	b.Run(args[0], func(b *testing.B) {
		b.SetBytes(int64(size))
		for b.Loop() {
			root := newRoot("")
			root.SetArgs(args)
			root.SetOut(io.Discard)
			require.NoError(b, root.Execute())
		}
	})
}

// writeAssembly writes a cloud assembly. Each stack has a cluster at this version, a node
// group and roles, and imports a value from the stack before it.
func writeAssembly(b *testing.B, stacks, resources int, version string) string {
	b.Helper()
	const (
		role = `"Role%d": {"Type": "AWS::IAM::Role", "Properties": {"RoleName": {"Fn::Sub": "${AWS::StackName}-%[1]d"}, "AssumeRolePolicyDocument":
  {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": {"Fn::Sub": "eks.${AWS::URLSuffix}"}}}]}}}`
		nodes = `"Nodes": {"Type": "AWS::EKS::Nodegroup", "Properties": {"ClusterName": {"Ref": "Cluster0"},
  "Version": {"Fn::GetAtt": ["Cluster0", "Version"]}, "NodeRole": {"Fn::ImportValue": "role%d"}}}`
		stack = `{"Resources": {%s, %s}, "Outputs": {"Role": {"Value": {"Fn::GetAtt": ["Role1", "Arn"]}, "Export": {"Name": "role%d"}}}}`
	)
	entries := []string{strings.ReplaceAll(fmt.Sprintf(benchCluster, 0, `{"Fn::GetAtt": ["Role0", "Arn"]}`), "VERSION", version)}
	for i := range resources - 2 {
		entries = append(entries, fmt.Sprintf(role, i))
	}
	folder := b.TempDir()
	var artifacts []string
	for i := range stacks {
		text := fmt.Sprintf(stack, strings.Join(entries, ",\n"), fmt.Sprintf(nodes, i-1), i)
		require.NoError(b, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".json")), []byte(text), 0o600))
		artifacts = append(artifacts, fmt.Sprintf(`"Stack%03d": {"type": "aws:cloudformation:stack", "properties": {"templateFile": "%[1]d.json"}}`, i))
	}
	require.NoError(b, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(`{"artifacts": {`+strings.Join(artifacts, ",")+"}}"), 0o600))
	return folder
}

// BenchmarkLargeProject upgrades a cluster in each stack. Its peak memory should not grow with the number of stacks.
func BenchmarkLargeProject(b *testing.B) {
	for _, size := range []struct{ stacks, resources int }{{50, 200}, {200, 500}} {
		b.Run(fmt.Sprintf("%d stacks of %d resources", size.stacks, size.resources), func(b *testing.B) {
			old, updated := writeAssembly(b, size.stacks, size.resources, "1.32"), writeAssembly(b, size.stacks, size.resources, "1.33")
			for b.Loop() {
				var out strings.Builder
				root := newRoot("")
				root.SetArgs([]string{"plan", old, updated})
				root.SetOut(&out)
				require.NoError(b, root.Execute())
				require.Contains(b, out.String(), fmt.Sprintf("Plan: %d to update.", 2*size.stacks))
			}
		})
	}
}
