package history_test

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history"
)

// families is the alphabet of the exhaustive histories.
func families() []*history.Family {
	return []*history.Family{
		endpoint(), drift(), upgrades(), addons(), checks(), replacement(), inUse(), rename(),
		creation(), scopedRole(), retention(), adoption(), pause(), profiles(), profileMoves(), clusterWithProfile(),
	}
}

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
	first := f.Prepare
	f.Prepare = func(ctx context.Context, w *history.World) error {
		if err := first(ctx, w); err != nil {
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
	f.Options.PageSize, f.Refused = 1, []string{"old-nodes", "insight"}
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
	after(f, func(w *history.World) error { return w.Sim.Age(clusterName(w), 48*time.Hour) })
	return f
}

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
		Options:   simulator.Options{PageSize: 1, RefuseDeleteWhileCreating: true},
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
