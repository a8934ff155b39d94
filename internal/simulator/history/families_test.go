package history_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// families is the alphabet of the exhaustive histories.
func families() []*history.Family {
	return []*history.Family{
		endpoint(), drift(), upgrades(), addons(), checks(), replacement(), inUse(), rename(),
		creation(), scopedRole(), retention(), adoption(), pause(), profiles(), profileMoves(), clusterWithProfile(),
		newLogicalID(), secondAccount(), takeOver(), takenOver(), namesake(), keyInStack(), protection(),
	}
}

// readings are the ways in which CloudFormation may behave, by what they add to a family's name.
var readings = map[string]func(*history.Options){
	"": func(*history.Options) {},
	"@moved": func(o *history.Options) {
		o.Account.RollbackMovesLastUpdated, o.Account.OldTemplateDuringUpdate = true, true
		o.Stack = stack.Options{ChangeSets: true, Gateway: true}
	},
	"@undated": func(o *history.Options) {
		o.Account.OldTemplateDuringUpdate = true
		o.Stack = stack.Options{UndatedURLs: true, Gateway: true}
	},
}

// underEveryReading returns each family once for each reading.
func underEveryReading() (all []*history.Family) {
	for _, suffix := range slices.Sorted(maps.Keys(readings)) {
		for _, f := range families() {
			f.Name += suffix
			readings[suffix](&f.Options)
			before(f, func(w *history.World) error {
				w.Console = lockDown
				return nil
			})
			all = append(all, f)
		}
	}
	return all
}

// lockDown is what someone does in the console, and lockedDown a template's catching up with it.
func lockDown(c *types.Cluster) {
	c.Logging.ClusterLogging = []types.LogSetup{{Enabled: new(true), Types: []types.LogType{"audit"}}}
	c.ResourcesVpcConfig.PublicAccessCidrs = []string{"9.9.9.0/24"}
}

const lockedDown = `"logging": {"clusterLogging": [{"types": ["audit"], "enabled": "true"}]}, "resourcesVpcConfig": {"publicAccessCidrs": ["9.9.9.0/24"]}`

// harmless returns deploys that change nothing and are rolled back, each after a change in the console.
func harmless() []history.Step {
	step := func(name, forCluster, forProfile string, faults ...history.Fault) history.Step {
		return history.Step{
			Template: edited(name, forCluster, forProfile),
			Ending:   history.Ending{Trouble: stack.Trouble{SiblingFails: true}},
			Faults:   append(faults, history.Fault{Kind: history.ConsoleChange, At: first(history.Request)}),
		}
	}
	const typo, revision, retagged = `"loging": {}`, `"AttributesRevision": "9"`, `"tags": {"team": "b"}`
	return []history.Step{
		step("typo", typo, typo),
		step("refused", lockedDown+`, "kubernetesNetworkConfig": {"serviceIpv4Cidr": "172.31.0.0/16"}`, retagged+`, "selectors": []`),
		step("no-setting", revision, revision),
		step("first-read", lockedDown, "", history.Fault{Kind: history.Denied, At: first("DescribeCluster")}),
		step("first-invocation", lockedDown, retagged, history.Fault{Kind: history.FatalCrash, At: first(history.Invocation)}),
	}
}

func first(operation string) history.Moment { return history.Moment{Operation: operation, Nth: 1} }

// family starts from a stack that has the first template.
func family(name string, templates ...*history.Template) *history.Family {
	return &history.Family{Name: name, Templates: templates, Prepare: func(ctx context.Context, w *history.World) error {
		return deploy(ctx, w, templates[0])
	}}
}

// before adds to the start of a family's preparation, and after to its end.
func before(f *history.Family, prepare func(*history.World) error) {
	rest := f.Prepare
	f.Prepare = func(ctx context.Context, w *history.World) error {
		if err := prepare(w); err != nil {
			return err
		}
		return rest(ctx, w)
	}
}

func after(f *history.Family, prepare func(*history.World) error) {
	earlier := f.Prepare
	f.Prepare = func(ctx context.Context, w *history.World) error {
		if err := earlier(ctx, w); err != nil {
			return err
		}
		return prepare(w)
	}
}

// endpoint opens a private cluster in two steps, or in a template that is invalid.
func endpoint() *history.Family {
	f := family("endpoint",
		template("private", cluster(private)),
		template("open", cluster(open, logs)),
		template("invalid", cluster(private, logs, invalid)))
	f.Refused = []string{"invalid"}
	return f
}

// drift has a cluster that the CDK's handler made and whose endpoint someone has closed in the console.
func drift() *history.Family {
	f := family("drift",
		template("public", cluster()),
		template("caught-up", cluster(private, tagged)),
		template("logs", cluster(logs)))
	after(f, func(w *history.World) error {
		w.RemoveProviderTags()
		return w.Sim.Drift(clusterName(w), closeEndpoint)
	})
	return f
}

func closeEndpoint(c *types.Cluster) {
	c.ResourcesVpcConfig.EndpointPublicAccess, c.ResourcesVpcConfig.EndpointPrivateAccess = false, true
}

// upgrades has one-way steps after one that can be undone.
func upgrades() *history.Family {
	return family("upgrade",
		template("private", cluster(private)),
		template("open-1.36", cluster(open, upgrade)),
		template("key-alias", cluster(private, keyAlias)))
}

func addons() *history.Family {
	f := family("add-ons",
		template("1.35", cluster(blue)),
		template("1.36", cluster(blue, upgrade, `"VersionChanges": {"Addons": ["kube-proxy"]}`)))
	after(f, func(w *history.World) error {
		return errors.Join(w.Sim.PutAddon("blue", simulator.Addon{Name: "kube-proxy"}), w.Sim.PutAddon("blue", simulator.Addon{Name: "coredns"}))
	})
	return f
}

// checks has an insight and, on its second page, a node group that each stop an upgrade.
func checks() *history.Family {
	f := family("checks",
		template("1.35", cluster(blue)),
		template("old-nodes", cluster(blue, upgrade, tagged, `"VersionChanges": {"SkipChecks": ["insights"]}`)),
		template("insight", cluster(blue, upgrade, logs, `"VersionChanges": {"SkipChecks": ["nodes"]}`)))
	f.Options.Account.PageSize, f.Refused = 1, []string{"old-nodes", "insight"}
	after(f, func(w *history.World) error {
		return errors.Join(
			w.Sim.PutNodegroup("blue", simulator.Nodegroup{Name: "new", Version: "1.35"}),
			w.Sim.PutNodegroup("blue", simulator.Nodegroup{Name: "old", Version: "1.32"}),
			w.Sim.SetInsights("blue", simulator.DeprecatedAPIInsight("1.36", types.InsightStatusValueError, "/apis/old/v1", "helm")))
	})
	return f
}

func replacement() *history.Family {
	return family("replacement",
		template("role-a", cluster()),
		template("role-b", cluster(newRole)))
}

// inUse has a cluster that is two days old.
func inUse() *history.Family {
	f := family("in-use",
		template("role-a", cluster()),
		template("role-b", cluster(newRole)),
		template("consents", cluster(newRole, consent)))
	f.Refused = []string{"role-b"}
	after(f, age)
	return f
}

func age(w *history.World) error { return w.Sim.Age(clusterName(w), 48*time.Hour) }

// rename has someone else's cluster, whose name one template wants.
func rename() *history.Family {
	f := family("rename",
		template("blue", cluster(blue)),
		template("green", cluster(green)),
		template("taken", cluster(`"name": "taken"`)))
	f.Refused = []string{"taken"}
	before(f, func(w *history.World) error { return seed(w, "taken") })
	return f
}

// creation starts without a stack.
func creation() *history.Family {
	return &history.Family{
		Name:      "creation",
		Options:   history.Options{Account: simulator.Options{PageSize: 1, RefuseDeleteWhileCreating: true}},
		Prepare:   func(_ context.Context, w *history.World) error { return seed(w, "Another") },
		Templates: []*history.Template{template("unnamed", cluster()), template("blue", cluster(blue, logs))},
	}
}

// scopedRole adds a cluster to a stack and removes it, under the CDK's role for that name.
func scopedRole() *history.Family {
	f := family("scoped-role",
		template("none"),
		template("blue", cluster(blue, assumesRole)))
	before(f, func(w *history.World) error {
		w.Permissions = func(sim *simulator.Simulator) { sim.LimitToCDKRole("blue") }
		return nil
	})
	return f
}

// retention has a resource that was renamed from blue to green, left the stack under Retain, and comes back.
func retention() *history.Family {
	none := template("none")
	return &history.Family{
		Name: "retention",
		Prepare: func(ctx context.Context, w *history.World) error {
			return deploy(ctx, w, template("blue", cluster(blue)), template("green", cluster(green)), template("retained", retained(cluster(green))), none)
		},
		Templates: []*history.Template{none, template("blue", cluster(blue)), template("green", cluster(green))},
		Refused:   []string{"green"},
	}
}

// adoption has attached to a cluster that no stack owns.
func adoption() *history.Family {
	f := family("adoption",
		template("observe", cluster(blue, logs, observe)),
		template("adopt", cluster(blue, logs)))
	before(f, func(w *history.World) error { return seed(w, "blue") })
	return f
}

// pause stops managing a cluster while its template changes, or orphans it.
func pause() *history.Family {
	return family("pause",
		template("managed", cluster()),
		template("paused", cluster(logs, paused)),
		template("orphan", cluster(logs, orphan)))
}

// profiles adds a profile to a stack, replaces it and removes it.
func profiles() *history.Family {
	f := family("profiles",
		template("none"),
		template("unnamed", profile()),
		template("web", profile(web, otherPods)))
	before(f, func(w *history.World) error { return seed(w, "blue") })
	return f
}

// profileMoves takes a named profile to another cluster, and back with other settings.
func profileMoves() *history.Family {
	f := family("profile-moves",
		template("in-blue", profile(web, tagged)),
		template("in-green", profile(web, inGreen, `"subnets": ["subnet-0a"]`)),
		template("retagged", profile(web, `"tags": {"cost": "1"}`)))
	before(f, func(w *history.World) error { return seed(w, "blue", "green") })
	return f
}

// clusterWithProfile creates and deletes a cluster together with a profile in it.
func clusterWithProfile() *history.Family {
	return family("cluster-with-profile",
		template("none"),
		template("both", cluster(blue), profile(web)))
}

// newLogicalID renames the resource of a cluster in use, at once or by way of a template with both.
func newLogicalID() *history.Family {
	renamed := cluster()
	renamed.LogicalID = "Renamed"
	f := family("new-logical-id",
		template("old", cluster()),
		template("renamed", renamed),
		template("both", cluster(), renamed))
	f.Refused = []string{"renamed"}
	after(f, age)
	return f
}

// secondAccount moves a cluster in use to roles of another account, where it is not found.
func secondAccount() *history.Family {
	f := family("second-account",
		template("here", cluster()),
		template("there", cluster(assumesOtherAccount, roleInOtherAccount)),
		template("consents", cluster(assumesOtherAccount, roleInOtherAccount, consent)))
	f.Refused = []string{"there"}
	after(f, age)
	return f
}

// deployOther has the stack "other" make or take the cluster blue.
func deployOther(w *history.World, templates ...stack.Resource) error {
	other := stack.New(w.Sim, w.Provider, stack.Options{Name: "other", SkipAhead: true})
	for _, resource := range templates {
		if reason := other.Deploy(context.Background(), stack.Trouble{}, resource).Reason; reason != "" {
			return errors.New(reason)
		}
		w.Sim.Advance(time.Hour)
	}
	w.Oracle.NoteOtherOwner("blue", "other/Cluster")
	return nil
}

// takeOver has attached to a cluster of another stack.
func takeOver() *history.Family {
	f := family("take-over",
		template("observe", cluster(blue, logs, observe)),
		template("unasked", cluster(blue, logs)),
		template("names-owner", cluster(blue, logs, `"TakeOverFrom": "other/Cluster"`)))
	f.Refused = []string{"unasked"}
	before(f, func(w *history.World) error { return deployOther(w, cluster(blue, private)) })
	return f
}

// formerOwner starts from a stack whose cluster, blue, is about to be another's.
func formerOwner(name string, lose func(*history.World) error) *history.Family {
	f := family(name, template("blue", cluster(blue)), template("logs", cluster(blue, logs)), template("none"))
	f.Templates, f.Refused = f.Templates[1:], []string{"logs"}
	after(f, lose)
	return f
}

func takenOver() *history.Family {
	return formerOwner("taken-over", func(w *history.World) error {
		return deployOther(w, cluster(blue, observe), cluster(blue, `"TakeOverFrom": "app/Cluster"`))
	})
}

// namesake has lost its cluster, and an AWS::EKS::Cluster of another stack has made one of that name.
func namesake() *history.Family {
	return formerOwner("namesake", func(w *history.World) error {
		defer w.Oracle.NoteOtherOwner("blue", "rebuilt/ControlPlane")
		return errors.Join(w.Sim.Remove("blue"), seed(w, "blue"), w.Sim.Drift("blue", func(c *types.Cluster) {
			c.Tags = map[string]string{
				"aws:cloudformation:stack-id":   "arn:aws:cloudformation:us-east-1:" + simulator.Account + ":stack/rebuilt/1",
				"aws:cloudformation:stack-name": "rebuilt", "aws:cloudformation:logical-id": "ControlPlane",
			}
		}))
	})
}

// keyInStack adds a key that is a resource of the same stack.
func keyInStack() *history.Family {
	key := stack.Resource{LogicalID: "Secrets", Type: stack.KeyType}
	encrypted := cluster(`"encryptionConfig": [{"provider": {"keyArn": "arn:aws:kms:us-east-1:123456789012:key/Secrets"}}]`)
	f := family("key-in-stack",
		template("plain", cluster()),
		template("key", key, encrypted),
		template("retained-key", retained(key), encrypted))
	f.Refused = []string{"key"}
	return f
}

// protection starts without a stack, and creates a cluster with deletion protection at once or in an update.
func protection() *history.Family {
	return &history.Family{
		Name:      "protection",
		Prepare:   func(context.Context, *history.World) error { return nil },
		Templates: []*history.Template{template("none"), template("protected", cluster(`"deletionProtection": "true"`))},
	}
}
