package lifecycle

import (
	"cmp"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/spec/spectest"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// The judgements are functions of values, so these tables need no handler and no simulator.

const stackID = "arn:aws:cloudformation:us-east-1:111122223333:stack/app/1"

var (
	noon                   = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	thisOwner, otherOwner  = state.OwnerOf(cfn.Event{StackID: stackID, LogicalResourceID: "Cluster"}), state.Owner("other/Cluster@digest")
	orphaning, onlyObserve = `"DeletionPolicy": "Orphan"`, `"ManagementPolicies": ["Observe"]`
)

// requestOf completes an event that was sent at noon, for a resource with these properties beside its Config.
func requestOf(t *testing.T, event cfn.Event, phase Phase, beside ...string) Request {
	t.Helper()
	config := spectest.Parse(`"name": "prod"`)
	if event.ResourceType == spec.ProfileType {
		config = spectest.Parse(`"fargateProfileName": "web", "clusterName": "prod", "podExecutionRoleArn": "pods"`)
	}
	event.RequestID, event.StackID, event.LogicalResourceID = "request", stackID, "Cluster"
	event.ResourceType, event.PhysicalResourceID = cmp.Or(event.ResourceType, spec.ClusterType), cmp.Or(event.PhysicalResourceID, "prod")
	event.ResourceProperties, event.OldResourceProperties = spectest.Properties(config, beside...), spectest.Properties(config)
	event.ResponseURL = "?X-Amz-Date=20270101T120000Z"
	request, err := NewRequest(event, phase, noon, false)
	require.NoError(t, err)
	return request
}

func TestWhatTheEventSaysARequestIs(t *testing.T) {
	const concluded, nothingToDo = "id=r+kind=update", "id=r+readonly=true"
	for reason, tc := range map[string]struct {
		requestType cfn.RequestType
		phase       Phase
		handed      cfn.Started
		beside      string
		intent      intent
		stage       stage
	}{
		"a Create creates":                 {cfn.Create, OnEvent, cfn.Started{}, "", toCreate, arrived},
		"unless its policies attach":       {cfn.Create, OnEvent, cfn.Started{}, onlyObserve, toAttach, arrived},
		"a Delete deletes":                 {cfn.Delete, Poll, cfn.Started{EksPending: cfn.Deleting}, "", toDelete, pending},
		"unless onEvent found nothing":     {cfn.Delete, Poll, cfn.Started{EksRequest: nothingToDo}, "", toDoNothing, started},
		"an Update may be a rollback":      {cfn.Update, OnEvent, cfn.Started{}, onlyObserve, deployOrRollback, arrived},
		"but not in a preview":             {cfn.Update, Preview, cfn.Started{}, "", toDeploy, previewed},
		"onEvent left a deploy":            {cfn.Update, Poll, cfn.Started{EksPending: cfn.Updating}, "", toDeploy, pending},
		"onEvent left a rollback":          {cfn.Update, Poll, cfn.Started{EksPending: cfn.RollingBack}, "", toRollBack, pending},
		"onEvent left a replacement":       {cfn.Update, Poll, cfn.Started{EksPending: cfn.Creating}, "", toCreate, pending},
		"onEvent could not tell":           {cfn.Update, Poll, cfn.Started{EksPending: cfn.Undecided}, "", deployOrRollback, pending},
		"its own record will tell":         {cfn.Update, Poll, cfn.Started{EksRequest: concluded}, "", deployOrRollback, started},
		"so will one that writes nothing":  {cfn.Update, Poll, cfn.Started{EksRequest: nothingToDo}, "", deployOrRollback, started},
		"an older onEvent handed no field": {cfn.Update, Poll, cfn.Started{}, "", deployOrRollback, startedByOlderHandler},
	} {
		request := requestOf(t, cfn.Event{RequestType: tc.requestType, Started: tc.handed}, tc.phase, tc.beside)
		assert.Equal(t, tc.intent, request.intentOfEvent(), reason)
		assert.Equal(t, tc.stage, request.stage, reason)
	}
}

func TestWhatItsOwnRecordSaysAnUpdateIs(t *testing.T) {
	for kind, want := range map[state.Kind]intent{
		state.Create: toCreate, state.Attach: toAttach, state.Update: toDeploy, state.Refused: toDeploy, state.Replace: toReplace, state.Rollback: toRollBack,
	} {
		assert.Equal(t, want, intentOfOwnRecord(state.Request{Kind: kind}), kind)
	}
	assert.Equal(t, deployOrRollback, intentOfOwnRecord(state.Request{Kind: state.Update, MayBeRollback: true}))
}

func TestWhenTheStacksStatusIsBelieved(t *testing.T) {
	for reason, tc := range map[string]struct {
		byStatus, byHistory intent
		looks               int
		want                intent
		isSure              bool
	}{
		"the tags bear a deploy out":          {toDeploy, toDeploy, 1, toDeploy, true},
		"or a rollback":                       {toRollBack, toRollBack, 1, toRollBack, true},
		"a rollback is seldom stale":          {toRollBack, deployOrRollback, 1, toRollBack, true},
		"unless the tags say deploy":          {toRollBack, toDeploy, 3, toRollBack, false},
		"a deploy may be":                     {toDeploy, deployOrRollback, 3, deployOrRollback, true},
		"all the more if the tags say so":     {toDeploy, toRollBack, 1, deployOrRollback, true},
		"four looks settle a deploy":          {toDeploy, toRollBack, 4, toDeploy, true},
		"and a rollback":                      {toRollBack, toDeploy, 4, toRollBack, true},
		"without a status the tags decide it": {deployOrRollback, toRollBack, 1, toRollBack, true},
	} {
		got, isSure := weigh(tc.byStatus, tc.byHistory, tc.looks)
		assert.Equal(t, tc.want, got, reason)
		assert.Equal(t, tc.isSure, isSure, reason)
	}
}

func TestWhoseAResourceIs(t *testing.T) {
	const marked = "request=c+unreported=true"
	tags := func(owner state.Owner, request, step string) map[string]string {
		return map[string]string{state.OwnerTag: string(owner), "ekscfn:request": request, state.StepTag: step}
	}
	native := func(stack, logicalID string) map[string]string {
		return map[string]string{"aws:cloudformation:stack-id": stack, "aws:cloudformation:logical-id": logicalID}
	}
	for reason, tc := range map[string]struct {
		tags   map[string]string
		status string
		want   ownership
	}{
		"the CDK's handler tags nothing":       {nil, active, untagged},
		"the owner tag names this resource":    {tags(thisOwner, "", ""), active, ours},
		"or another":                           {tags(otherOwner, "v=3+kind=create", marked), active, anothers},
		"its creation was never reported":      {tags(thisOwner, "v=3+kind=create", marked), active, unreported},
		"a later request shows that it was":    {tags(thisOwner, "v=3+kind=update", marked), active, ours},
		"release 0.1 is still creating it":     {tags(thisOwner, "v=1 kind=create", ""), creating, unreported},
		"or a clean-up is deleting that":       {tags(thisOwner, "v=1 kind=create", ""), deleting, unreported},
		"release 0.1 has created it":           {tags(thisOwner, "v=1 kind=create", ""), active, ours},
		"release 0.1 attached to it":           {tags(thisOwner, "v=1 kind=attach", ""), creating, ours},
		"another stack's native type made it":  {native("arn:aws:cloudformation:us-east-1:111122223333:stack/b/2", "Cluster"), active, anothers},
		"another logical ID of this stack did": {native(stackID, "Native"), active, anothers},
		"only the stack's name is left":        {map[string]string{"aws:cloudformation:stack-name": "b"}, active, anothers},
		"this very logical ID did":             {native(stackID, "Cluster"), active, ours},
		"it was adopted from the native type":  {union(native(stackID, "Native"), tags(thisOwner, "", "")), active, ours},
	} {
		live := resourceIn(Result{Cluster: &types.Cluster{Tags: tc.tags, Status: types.ClusterStatus(tc.status)}})
		assert.Equal(t, tc.want, requestOf(t, cfn.Event{RequestType: cfn.Delete}, OnEvent).ownershipOf(live), reason)
	}
}

func TestWhoseAProfileWithoutAnOwnerIs(t *testing.T) {
	for reason, tc := range map[string]struct {
		live resource
		want ownership
	}{
		"it fits the template":             {aProfile(absent, "pods", state.Request{}), untagged},
		"it does not":                      {aProfile(absent, "theirs", state.Request{}), anothers},
		"a refused deploy recorded itself": {aProfile(absent, "theirs", state.Request{ID: "refused"}), untagged},
		"another resource's did":           {aProfile(absent, "theirs", state.Request{ID: "refused", Writer: "other"}), anothers},
	} {
		request := requestOf(t, cfn.Event{RequestType: cfn.Delete, ResourceType: spec.ProfileType}, OnEvent)
		assert.Equal(t, tc.want, request.ownershipOf(tc.live), reason)
	}
}

// recordOf returns a record of a request between two templates. A template is
// a letter for its meaning, and then anything that tells it from others with that meaning.
func recordOf(kind state.Kind, from, to string, step state.Step) state.Record {
	step.Request = "last"
	return state.Record{Request: state.Request{ID: "last", Kind: kind, From: from[:1], To: to[:1], FromAsSent: from, ToAsSent: to, Writer: "us"}, Step: step}
}

func updateAfter(record state.Record, old, updated string) lastRequest {
	return lastRequest{Record: record, id: "this", old: old[:1], new: updated[:1], oldAsSent: old, newAsSent: updated}
}

var finished, unfinished, carriesOver = state.Step{Finished: true}, state.Step{}, state.Step{Unverified: true}

func TestWhatTheRecordIsToADeploy(t *testing.T) {
	for reason, tc := range map[string]struct {
		record state.Record
		want   relation
	}{
		"there is none":                      {state.Record{}, missing},
		"it is a duplicate's":                {state.Record{Request: state.Request{ID: "this"}}, own},
		"it is the creation's":               {recordOf(state.Create, "-", "B", unfinished), settled},
		"the last deploy finished":           {recordOf(state.Update, "A", "B", finished), settled},
		"it changed no setting":              {recordOf(state.Update, "B1", "B", finished), settled},
		"it did not finish":                  {recordOf(state.Update, "A", "B", unfinished), unsettled},
		"it finished, and its stack failed":  {recordOf(state.Update, "B", "D", finished), unsettled},
		"it was between other properties":    {recordOf(state.Update, "D", "E", finished), settled},
		"a rollback finished":                {recordOf(state.Rollback, "B", "D", finished), settled},
		"a rollback was skipped":             {recordOf(state.Rollback, "D", "B", unfinished), unsettled},
		"the old properties were refused":    {recordOf(state.Refused, "A", "B", unfinished), unsettled},
		"other properties were refused":      {recordOf(state.Refused, "B", "D", unfinished), settled},
		"and they came after unsettled work": {recordOf(state.Refused, "B", "D", carriesOver), unsettled},
	} {
		assert.Equal(t, tc.want, updateAfter(tc.record, "B", "C").relationToDeploy(), reason)
	}
}

func TestWhatTheRecordIsToARollback(t *testing.T) {
	for reason, tc := range map[string]struct {
		record     state.Record
		deployed   string
		want       relation
		isComplete bool
	}{
		"there is none":                         {state.Record{}, "C", missing, false},
		"its deploy finished":                   {recordOf(state.Update, "B", "C", finished), "C", itsDeploy, false},
		"its deploy was refused":                {recordOf(state.Refused, "B", "C", unfinished), "C", itsDeploy, true},
		"refused after unsettled work":          {recordOf(state.Refused, "B", "C", carriesOver), "C", itsDeploy, false},
		"refused as the last of several":        {recordOf(state.Refused, "D", "C", unfinished), "C", itsDeploy, false},
		"its deploy meant the same, with work":  {recordOf(state.Update, "B", "B2", finished), "B2", itsDeploy, true},
		"its deploy never began":                {recordOf(state.Update, "A", "B", finished), "C", settled, true},
		"its deploy changed no setting":         {recordOf(state.Update, "A", "B", finished), "B2", settled, true},
		"nor did the one before":                {recordOf(state.Update, "B1", "B", finished), "B2", settled, true},
		"an earlier one ended at those letters": {recordOf(state.Update, "A", "B2", finished), "B2", settled, true},
		"an earlier one started from B":         {recordOf(state.Update, "B", "B1", finished), "B2", settled, true},
		"an earlier rollback finished":          {recordOf(state.Rollback, "B", "B2", finished), "B2", settled, true},
		"nothing has followed the creation":     {recordOf(state.Create, "-", "B", unfinished), "C", settled, true},
		"the creation was of other properties":  {recordOf(state.Create, "-", "C", finished), "C", missing, false},
		"an earlier deploy's stack failed":      {recordOf(state.Update, "B", "D", finished), "C", unsettled, true},
		"this rollback is being continued":      {recordOf(state.Rollback, "C", "B", unfinished), "C", unsettled, true},
		"one of several deploys did not finish": {recordOf(state.Update, "D", "E", unfinished), "C", unsettled, false},
		"the record is about other properties":  {recordOf(state.Update, "D", "E", finished), "C", missing, false},
	} {
		last := updateAfter(tc.record, tc.deployed, "B")
		assert.Equal(t, tc.want, last.relationToRollback(), reason)
		assert.Equal(t, tc.isComplete, last.coversRollback(), reason)
	}
}

func aCluster(whose ownership, createdAt time.Time) resource {
	return resource{ref: Ref{Cluster: "prod"}, ownership: whose, cluster: &types.Cluster{}, status: active, createdAt: createdAt}
}

func inAutoMode(createdAt time.Time) resource {
	live := aCluster(unreported, createdAt)
	live.cluster.ComputeConfig = &types.ComputeConfigResponse{Enabled: new(true)}
	return live
}

func aProfile(whose ownership, role string, creation state.Request) resource {
	return resource{
		ref: Ref{Cluster: "prod", Profile: "web"}, ownership: whose, status: active, record: state.Record{Request: creation},
		profile: &types.FargateProfile{PodExecutionRoleArn: &role, Status: types.FargateProfileStatusActive},
	}
}

func TestWhyADeleteMayDeleteWhatItNames(t *testing.T) {
	earlier, later := noon.Add(-time.Hour), noon.Add(time.Hour)
	found := cfn.Started{EksCreatedAt: aCluster(ours, earlier).creationTime()}
	profile := cfn.Event{ResourceType: spec.ProfileType}
	for reason, tc := range map[string]struct {
		event  cfn.Event
		beside string
		live   resource
		want   reasonToDelete
	}{
		"it is ours":                       {live: aCluster(ours, earlier), want: namedByDelete},
		"it has no tags":                   {live: aCluster(untagged, earlier), want: namedByDelete},
		"it is another's":                  {live: aCluster(anothers, earlier)},
		"a policy keeps it":                {beside: orphaning, live: aCluster(ours, earlier)},
		"it is younger than the request":   {live: aCluster(ours, later)},
		"it is the one that onEvent found": {event: cfn.Event{Started: found}, live: aCluster(ours, earlier), want: namedByDelete},
		"it is a later one of that name":   {event: cfn.Event{Started: found}, live: aCluster(ours, noon)},
		"its adoption was refused":         {event: profile, live: aProfile(untagged, "pods", state.Request{Adopted: true, Writer: thisOwner.AsWriter()})},
		"another resource's was":           {event: profile, live: aProfile(untagged, "pods", state.Request{Adopted: true, Writer: "other"}), want: namedByDelete},
		"its adoption went ahead":          {event: profile, live: aProfile(ours, "pods", state.Request{Adopted: true, Writer: thisOwner.AsWriter()}), want: namedByDelete},
	} {
		tc.event.RequestType = cfn.Delete
		got, objection := requestOf(t, tc.event, OnEvent, tc.beside).reasonToDeleteNamed(tc.live)
		assert.Equal(t, tc.want, got, reason)
		assert.Equal(t, tc.want == noReason, objection != "", reason)
	}
}

func TestWhySomethingMayBeDeletedThatNoDeleteNames(t *testing.T) {
	later := noon.Add(time.Hour)
	deletion, update := cfn.Event{RequestType: cfn.Delete}, cfn.Event{RequestType: cfn.Update}
	waiting := cfn.Event{RequestType: cfn.Delete, Started: cfn.Started{EksCreatedAt: aCluster(ours, noon).creationTime()}}
	move := cfn.Event{RequestType: cfn.Update, ResourceType: spec.ProfileType, Started: cfn.Started{PhysicalResourceID: "web"}}
	rename := cfn.Event{RequestType: cfn.Update, ResourceType: spec.ProfileType, Started: cfn.Started{PhysicalResourceID: "old"}}
	undo, moved := state.Request{Kind: state.Rollback, SuccessorBy: "move"}, state.Request{Kind: state.Create, ID: "move"}
	for reason, tc := range map[string]struct {
		event  cfn.Event
		beside string
		found  resource
		record state.Request
		want   reasonToDelete
	}{
		"it was never reported":                 {event: deletion, found: aCluster(unreported, noon), want: neverReported},
		"it is new, and runs Auto Mode":         {event: deletion, found: inAutoMode(noon.Add(-24 * time.Hour)), want: neverReported},
		"it has run Auto Mode for over a day":   {event: deletion, found: inAutoMode(noon.Add(-25 * time.Hour))},
		"it is old, and shows no sign of use":   {event: deletion, found: aCluster(unreported, noon.Add(-25*time.Hour)), want: neverReported},
		"but a policy keeps it":                 {event: deletion, beside: orphaning, found: aCluster(unreported, noon)},
		"but it is younger than the Delete":     {event: deletion, found: aCluster(unreported, later)},
		"a late deploy made it":                 {event: update, found: aCluster(unreported, later), want: neverReported},
		"it was reported, and then retained":    {event: deletion, found: aCluster(ours, noon)},
		"it was marked while the Delete waited": {event: waiting, found: aCluster(ours, noon), want: neverReported},
		"it was adopted while that waited":      {event: waiting, found: aCluster(anothers, noon)},
		"it has no tags":                        {event: deletion, found: aCluster(untagged, noon)},
		"its move is being rolled back":         {event: move, found: aProfile(ours, "pods", moved), record: undo, want: moveUndone},
		"a deploy follows its move":             {event: move, found: aProfile(ours, "pods", moved), record: state.Request{Kind: state.Update, SuccessorBy: "move"}},
		"another request made it":               {event: move, found: aProfile(ours, "pods", state.Request{Kind: state.Create, ID: "other"}), record: undo},
		"the move took it back":                 {event: move, found: aProfile(ours, "pods", state.Request{Kind: state.Update, ID: "move"}), record: undo},
		"it had a new name, so a Delete comes":  {event: rename, found: aProfile(ours, "pods", moved), record: undo},
	} {
		assert.Equal(t, tc.want, requestOf(t, tc.event, OnEvent, tc.beside).reasonToCleanUp(tc.found, tc.record), reason)
	}
}

func TestWhySomethingInTheWayMayBeDeleted(t *testing.T) {
	for reason, tc := range map[string]struct {
		requestType cfn.RequestType
		physicalID  string
		whose       ownership
		status      types.FargateProfileStatus
		want        reasonToDelete
	}{
		"an earlier move left it failed": {cfn.Update, "web", ours, types.FargateProfileStatusCreateFailed, moveFailed},
		"it works":                       {cfn.Update, "web", ours, types.FargateProfileStatusActive, noReason},
		"it has no tags":                 {cfn.Update, "web", untagged, types.FargateProfileStatusCreateFailed, noReason},
		"the request is a rename":        {cfn.Update, "old", ours, types.FargateProfileStatusCreateFailed, noReason},
		"the request is a Create":        {cfn.Create, "web", ours, types.FargateProfileStatusCreateFailed, noReason},
	} {
		found := aProfile(tc.whose, "pods", state.Request{})
		found.profile.Status = tc.status
		event := cfn.Event{RequestType: tc.requestType, ResourceType: spec.ProfileType, Started: cfn.Started{PhysicalResourceID: tc.physicalID}}
		assert.Equal(t, tc.want, requestOf(t, event, OnEvent).reasonToMakeRoom(found), reason)
	}
}

func TestWhichRecordsARequestTakesForItsOwnResources(t *testing.T) {
	for reason, tc := range map[string]struct {
		record state.Request
		whose  ownership
		want   bool
	}{
		"it names this writer":            {state.Request{Writer: thisOwner.AsWriter()}, anothers, true},
		"it names another":                {state.Request{Writer: otherOwner.AsWriter()}, ours, false},
		"an earlier format on ours":       {state.Request{Kind: state.Refused}, ours, true},
		"an earlier format on another's":  {state.Request{Kind: state.Update}, anothers, false},
		"there, an adoption made it ours": {state.Request{Kind: state.Update, Adopted: true}, ours, true},
		"or an attachment did":            {state.Request{Kind: state.Attach, Adopted: true}, ours, true},
		"there, an adoption was refused":  {state.Request{Kind: state.Refused, Adopted: true}, ours, false},
	} {
		live := aProfile(tc.whose, "pods", tc.record)
		assert.Equal(t, tc.want, requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent).wroteRecordOf(live), reason)
	}
}

func TestWhichAttachmentsMayBeUndone(t *testing.T) {
	request := requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent, onlyObserve)
	deployed, old := request.old.asSent(), noon.Add(-25*time.Hour)
	for reason, tc := range map[string]struct {
		record state.Request
		step   state.Step
		whose  ownership
		want   bool
	}{
		"it never finished":        {state.Request{Kind: state.Attach, ToAsSent: "other", StartedAt: old}, unfinished, ours, true},
		"it is the deploy's":       {state.Request{Kind: state.Attach, ToAsSent: deployed, StartedAt: noon}, finished, ours, true},
		"its format does not say":  {state.Request{Kind: state.Attach}, finished, ours, true},
		"it had other properties":  {state.Request{Kind: state.Attach, ToAsSent: request.new.asSent(), StartedAt: noon}, finished, ours, false},
		"it has stood for a day":   {state.Request{Kind: state.Attach, ToAsSent: deployed, StartedAt: old}, finished, ours, false},
		"it is another resource's": {state.Request{Kind: state.Attach}, unfinished, anothers, false},
		"a deploy has followed it": {state.Request{Kind: state.Update}, unfinished, ours, false},
	} {
		live := resource{ownership: tc.whose, record: state.Record{Request: tc.record, Step: tc.step}}
		assert.Equal(t, tc.want, request.mayUndoAttachment(live), reason)
	}
}

func TestWhichUnreportedResourceMayBeASuccessor(t *testing.T) {
	profileOf := func(whose ownership, createdAt time.Time) resource {
		live := aProfile(whose, "pods", state.Request{})
		live.createdAt = createdAt
		return live
	}
	earlier, gone := noon.Add(-time.Hour), resource{}
	for reason, tc := range map[string]struct {
		candidate, live resource
		updateBegan     time.Time
		want            bool
	}{
		"any cluster":                         {aCluster(unreported, earlier), aCluster(ours, noon), noon, true},
		"but not a reported one":              {aCluster(ours, noon), aCluster(ours, earlier), earlier, false},
		"a profile newer than the stack's":    {profileOf(unreported, noon), profileOf(ours, earlier), time.Time{}, true},
		"but not an older one":                {profileOf(unreported, earlier), profileOf(ours, noon), noon, false},
		"a profile from this update":          {profileOf(unreported, noon), gone, earlier, true},
		"but not one that may be the stack's": {profileOf(unreported, earlier), gone, noon, false},
	} {
		request := requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent)
		assert.Equal(t, tc.want, request.mayBeSuccessor(tc.candidate, tc.live, cfn.Stack{LastUpdated: tc.updateBegan}), reason)
	}
}

func TestWhichAdoptionsARollbackMayUndo(t *testing.T) {
	for reason, tc := range map[string]struct {
		from, writer string
		step         state.Step
		age          time.Duration
		want         relation
	}{
		"it began where the rollback ends": {"B", "us", finished, 24 * time.Hour, itsDeploy},
		"but has stood for over a day":     {"B", "us", finished, 25 * time.Hour, missing},
		"it only meant the same":           {"B2", "us", finished, 0, missing},
		"an earlier format knows no more":  {"B2", "", finished, 0, itsDeploy},
		"and that began elsewhere":         {"A", "", finished, 0, missing},
		"it never finished":                {"A", "us", unfinished, 25 * time.Hour, itsDeploy},
	} {
		last := updateAfter(recordOf(state.Update, tc.from, "C", tc.step), "C", "B")
		last.Request.Adopted, last.Request.Writer, last.Request.StartedAt, last.sentAt = true, tc.writer, noon.Add(-tc.age), noon
		assert.Equal(t, tc.want, last.relationToRollback(), reason)
	}
}

func TestWhereUnsettledWorkStarted(t *testing.T) {
	duplicate := recordOf(state.Refused, "A", "C", unfinished)
	duplicate.Request.ID = "this"
	for reason, tc := range map[string]struct {
		record state.Record
		want   string
	}{
		"the deploy starts from the failed properties": {recordOf(state.Update, "A", "B", unfinished), "A"},
		"it starts from the last good ones":            {recordOf(state.Update, "D", "E", unfinished), "B"},
		"it follows a rollback that was skipped":       {recordOf(state.Rollback, "D", "B", unfinished), "B"},
		"its duplicate has worked that out":            {duplicate, "A"},
	} {
		meaning, asSent := updateAfter(tc.record, "B", "C").startOfUnsettledWork()
		assert.Equal(t, []string{tc.want, tc.want}, []string{meaning, asSent}, reason)
	}
}

func TestWhenARollbackNeedNotWaitForALaterRecord(t *testing.T) {
	for reason, tc := range map[string]struct {
		kind        state.Kind
		to          string
		updateBegan time.Time
		want        bool
	}{
		"its deploy's is from this update":  {state.Refused, "C", noon, true},
		"it may be an earlier try's":        {state.Update, "C", noon.Add(time.Hour), false},
		"without dates, a deploy that ran":  {state.Update, "C", time.Time{}, true},
		"but not one that was refused once": {state.Refused, "C", time.Time{}, false},
		"it is another deploy's":            {state.Update, "D", noon, false},
	} {
		last := updateAfter(recordOf(tc.kind, "B", tc.to, finished), "C", "B")
		last.Request.StartedAt = noon
		request := requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent)
		assert.Equal(t, tc.want, request.isRecordOfThisDeploy(last, cfn.Stack{LastUpdated: tc.updateBegan}), reason)
	}
}

func TestWhichUpdateLeadsBackToTheSameMeaning(t *testing.T) {
	record := recordOf(state.Update, "A", "B", finished)
	assert.True(t, updateAfter(record, "B2", "B").leadsBackToSameMeaning())
	assert.False(t, updateAfter(record, "B", "B2").leadsBackToSameMeaning())
	assert.False(t, updateAfter(record, "C", "B").leadsBackToSameMeaning())
}

func TestWhenAResourceIsInTheAccountOfTheOldRole(t *testing.T) {
	const moved = `"AssumeRoleArn": "arn:aws:iam::444455556666:role/r"`
	for reason, tc := range map[string]struct {
		beside []string
		found  resource
		want   bool
	}{
		"the role moves, and finds nothing":  {[]string{moved}, resource{}, true},
		"or finds a namesake":                {[]string{moved}, aCluster(untagged, noon), true},
		"it finds the resource's owner tag":  {[]string{moved}, aCluster(ours, noon), false},
		"or its record":                      {[]string{moved}, aProfile(untagged, "", state.Request{Writer: thisOwner.AsWriter()}), false},
		"an observer may look where it will": {[]string{moved, onlyObserve}, aCluster(untagged, noon), false},
		"the role stays in the account":      {[]string{`"AssumeRoleArn": "arn:aws:iam::111122223333:role/r"`}, resource{}, false},
	} {
		assert.Equal(t, tc.want, requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent, tc.beside...).isInOldAccount(tc.found), reason)
	}
}

func TestWhichPlansAreSafeForAnUpdateThatMayBeARollback(t *testing.T) {
	for reason, tc := range map[string]struct {
		deploy        plan.Plan
		whose         ownership
		harms, isSame bool
	}{
		"it does nothing":         {plan.Plan{}, anothers, false, true},
		"it replaces":             {plan.Plan{Action: plan.Replace}, ours, true, false},
		"it adopts what is free":  {plan.Plan{Adopts: true}, untagged, false, false},
		"it takes from its owner": {plan.Plan{Adopts: true}, anothers, true, false},
	} {
		request, live := requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent), aCluster(tc.whose, noon)
		live.cluster.Name = new("prod")
		assert.Equal(t, tc.harms, request.wouldHarmAsRollback(tc.deploy, live), reason)
		assert.Equal(t, tc.isSame, request.isSameEitherWay(tc.deploy, live), reason)
	}
}

func TestWhichRequestsRideOutADenial(t *testing.T) {
	for reason, tc := range map[string]struct {
		intent intent
		stack  cfn.Stack
		want   bool
	}{
		"a rollback":                      {toRollBack, cfn.Stack{}, true},
		"an Update that may be one":       {deployOrRollback, cfn.Stack{}, true},
		"unless its stack is deploying":   {deployOrRollback, cfn.Stack{Status: "UPDATE_IN_PROGRESS", RootID: "root"}, false},
		"no deploy":                       {toDeploy, cfn.Stack{}, false},
		"a rollback's Delete":             {toDelete, cfn.Stack{Status: "ROLLBACK_IN_PROGRESS"}, true},
		"a nested stack's, which may be":  {toDelete, cfn.Stack{Status: "DELETE_IN_PROGRESS", RootID: "root"}, true},
		"but not a root stack's deletion": {toDelete, cfn.Stack{Status: "DELETE_IN_PROGRESS"}, false},
	} {
		d := decision{intent: tc.intent, observed: Observed{{Call: stackCall, Stack: tc.stack}}}
		assert.Equal(t, tc.want, d.mayBeRollback(), reason)
	}
}

func TestWhichRequestsALaterRecordSupersedes(t *testing.T) {
	later := state.Request{ID: "later", Kind: state.Update, StartedAt: noon.Add(time.Minute), To: "B"}
	rollback := later
	rollback.Kind = state.Rollback
	for reason, tc := range map[string]struct {
		latest         state.Request
		whose          ownership
		handed, beside string
		want           bool
	}{
		"a deploy":                               {later, ours, "", "", true},
		"but not by an earlier one":              {state.Request{ID: "earlier", StartedAt: noon}, ours, "", "", false},
		"no observer":                            {later, ours, "", onlyObserve, false},
		"no deploy on another's resource":        {later, anothers, "", "", false},
		"nor its polls, if it writes nothing":    {later, anothers, "id=r+readonly=true", "", false},
		"one that has been taken over":           {later, anothers, "id=r+kind=update", "", true},
		"a rollback, by a deploy":                {later, ours, "id=r+kind=rollback+to=B", "", true},
		"a deploy, by a rollback":                {rollback, ours, "id=r+kind=update+to=B", "", true},
		"a rollback, by one to other properties": {rollback, ours, "id=r+kind=rollback+to=A", "", true},
		"but not by one that does the very same": {rollback, ours, "id=r+kind=rollback+to=B", "", false},
	} {
		request := requestOf(t, cfn.Event{RequestType: cfn.Update, Started: cfn.Started{EksRequest: tc.handed}}, Poll, tc.beside)
		assert.Equal(t, tc.want, request.isSuperseded(resource{ownership: tc.whose, shownRecord: state.Record{Request: tc.latest}}), reason)
	}
}

func TestWhichUpdateInARollbackMayBeTheCancelledDeploy(t *testing.T) {
	for reason, tc := range map[string]struct {
		record      state.Record
		phase       Phase
		updateBegan time.Time
		want        bool
	}{
		"no deploy has led to its old properties": {recordOf(state.Create, "-", "C", finished), OnEvent, time.Time{}, true},
		"one has": {recordOf(state.Update, "A", "C", finished), OnEvent, time.Time{}, false},
		"a poll trusts one from its new properties": {recordOf(state.Update, "B", "C", finished), Poll, time.Time{}, false},
		"or an unfinished one to its old ones":      {recordOf(state.Update, "A", "C", unfinished), Poll, time.Time{}, false},
		"but no finished one":                       {recordOf(state.Update, "A", "C", finished), Poll, time.Time{}, true},
		"nor one between other properties":          {recordOf(state.Update, "A", "D", unfinished), Poll, time.Time{}, true},
		"its date is before the rollback's":         {state.Record{}, OnEvent, noon.Add(time.Second), true},
		"or does not":                               {state.Record{}, OnEvent, noon, false},
		"or nothing says":                           {state.Record{}, OnEvent, time.Time{}, false},
	} {
		request := requestOf(t, cfn.Event{RequestType: cfn.Update}, tc.phase)
		assert.Equal(t, tc.want, request.mayBeCancelledDeploy(updateAfter(tc.record, "C", "B"), cfn.Stack{LastUpdated: tc.updateBegan}), reason)
	}
}

func TestWhatAnotherTryKeepsOfTheLast(t *testing.T) {
	for reason, tc := range map[string]struct {
		phase Phase
		last  cfn.Started
		want  string
	}{
		"onEvent keeps its conclusion":     {OnEvent, cfn.Started{EksRequest: "id=last"}, "last"},
		"unless it is of another resource": {OnEvent, cfn.Started{EksRequest: "id=last", PhysicalResourceID: "next"}, "first"},
		"or the last try came to none":     {OnEvent, cfn.Started{}, "first"},
		"a poll keeps what it was handed":  {Poll, cfn.Started{EksRequest: "id=last"}, "first"},
	} {
		request := requestOf(t, cfn.Event{RequestType: cfn.Update, Started: cfn.Started{EksRequest: "id=first"}}, tc.phase)
		assert.Equal(t, tc.want, request.Retrying(Action{Started: tc.last}).handed.Request.ID, reason)
	}
}

func TestWhichRecordsARollbackTrusts(t *testing.T) {
	for reason, tc := range map[string]struct {
		record state.Record
		before time.Duration
		want   bool
	}{
		"one from this update":                  {recordOf(state.Update, "A", "C", finished), 0, true},
		"not one from before it":                {recordOf(state.Update, "A", "C", finished), time.Second, false},
		"unless it never finished":              {recordOf(state.Update, "A", "C", unfinished), 48 * time.Hour, true},
		"or the rollback reverses it":           {recordOf(state.Update, "B", "C", finished), time.Hour, true},
		"within a day":                          {recordOf(state.Update, "B", "C", finished), 25 * time.Hour, false},
		"settled history, which undoes nothing": {recordOf(state.Update, "A", "B", finished), 48 * time.Hour, true},
	} {
		tc.record.Request.StartedAt = noon.Add(-tc.before)
		trusted := updateAfter(tc.record, "C", "B").trustedByRollback(cfn.Stack{LastUpdated: noon})
		assert.Equal(t, tc.want, trusted.Request.ID != "", reason)
	}

	undated := updateAfter(recordOf(state.Update, "A", "C", finished), "C", "B")
	assert.Equal(t, undated, undated.trustedByRollback(cfn.Stack{LastUpdated: noon}), "format version 1 has no time")
}
