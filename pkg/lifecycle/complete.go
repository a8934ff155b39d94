package lifecycle

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// looksAtNewResource is how often a poll reads a resource that EKS does not show yet, or not in full.
const looksAtNewResource = 5

// requireActive returns nil for a resource that is ACTIVE.
func (d *decision) requireActive(live resource) *Action {
	if problem := live.unusable(); problem != nil {
		return refuse(problem)
	}
	if live.status != active {
		return wait(fmt.Sprintf("%s to become ACTIVE; it is %s", live.ref, live.status))
	}
	return nil
}

// complete ends a Create or an Update with the resource's attributes.
func (d *decision) complete(live resource) *Action {
	if live.ref.Profile != "" {
		return &Action{Verb: Done, Data: map[string]string{spec.ProfileArnAttribute: live.arn}}
	}
	cluster := *spec.OrZero(live.cluster)
	cluster.Name = &live.ref.Cluster
	if live.status == active && (cluster.Arn == nil || cluster.Endpoint == nil || cluster.CertificateAuthority == nil) {
		if next := d.observed.lookAgain(live.ref.readCall(), looksAtNewResource, shortPause); next != nil {
			return next
		}
	}
	// Fn::GetAtt of a missing attribute fails the stack, so one that the cluster lacks is empty.
	data, optional := map[string]string{}, []string(nil)
	for _, attribute := range spec.Attributes() {
		if !attribute.NeedsLateInitialize {
			data[attribute.Name] = attribute.Of(&cluster)
		} else if d.new.Allows(policy.LateInitialize) {
			data[attribute.Name], optional = attribute.Of(&cluster), append(optional, attribute.Name)
		}
	}
	return d.fitResponse(data, optional)
}

// fitResponse drops optional attributes, the last first, until CloudFormation accepts the response.
func (d *decision) fitResponse(data map[string]string, optional []string) *Action {
	const certificate = "CertificateAuthorityData"
	for _, name := range slices.Backward(optional) {
		if d.Succeeded(data).Fits() {
			break
		}
		delete(data, name)
		d.warn("the attribute %s does not fit in the response", name)
	}
	if !d.Succeeded(data).Fits() {
		tooLarge := refusal.New(refusal.AttributesTooLarge, strconv.Itoa(len(data[certificate])))
		if d.intent != toRollBack {
			return refuse(tooLarge)
		}
		d.warn("the rollback finishes regardless: %v", tooLarge)
		data[certificate] = ""
	}
	return &Action{Verb: Done, Data: data}
}
