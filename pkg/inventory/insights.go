package inventory

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

func (r *reader) readInsights(ctx context.Context) error {
	pages := eks.NewListInsightsPaginator(r.client, &eks.ListInsightsInput{
		ClusterName: r.cluster,
		Filter:      &types.InsightsFilter{Categories: []types.Category{types.CategoryUpgradeReadiness}},
	})
	summaries, err := allPages(ctx, pages, func(page *eks.ListInsightsOutput) []types.InsightSummary { return page.Insights })
	if err != nil {
		return r.unlessDenied(err, Insights, "eks:ListInsights")
	}
	summaries = slices.DeleteFunc(summaries, func(summary types.InsightSummary) bool {
		return summary.InsightStatus == nil || summary.InsightStatus.Status == types.InsightStatusValuePassing
	})
	r.Insights, err = describeAll(ctx, summaries, r.describeInsight)
	slices.SortStableFunc(r.Insights, func(a, b Insight) int { return cmp.Compare(a.Name, b.Name) })
	return err
}

func (r *reader) describeInsight(ctx context.Context, summary types.InsightSummary) (Insight, error) {
	insight := Insight{
		Name:              aws.ToString(summary.Name),
		Status:            summary.InsightStatus.Status,
		KubernetesVersion: aws.ToString(summary.KubernetesVersion),
		Reason:            aws.ToString(summary.InsightStatus.Reason),
	}
	reply, err := r.client.DescribeInsight(ctx, &eks.DescribeInsightInput{ClusterName: r.cluster, Id: summary.Id}, outlastThrottling)
	if eksclient.Classify(err) == eksclient.NotFound { // EKS may be refreshing it, and its summary is enough to judge by.
		return insight, nil
	}
	if err != nil || reply.Insight == nil {
		return insight, r.unlessDenied(cmp.Or(err, eksclient.ErrIncompleteReply), Insights, "eks:DescribeInsight")
	}
	insight.Recommendation = aws.ToString(reply.Insight.Recommendation)
	if details := reply.Insight.CategorySpecificSummary; details != nil {
		insight.Callers = callersOf(details.DeprecationDetails)
		for _, addon := range details.AddonCompatibilityDetails {
			insight.IncompatibleAddons = append(insight.IncompatibleAddons, aws.ToString(addon.Name))
		}
	}
	return insight, nil
}

// callersOf returns the callers of all the APIs, the most recent first.
func callersOf(deprecations []types.DeprecationDetail) []Caller {
	var callers []Caller
	for _, deprecation := range deprecations {
		for _, client := range deprecation.ClientStats {
			callers = append(callers, Caller{
				UserAgent:   aws.ToString(client.UserAgent),
				API:         aws.ToString(deprecation.Usage),
				LastRequest: aws.ToTime(client.LastRequestTime),
			})
		}
	}
	slices.SortStableFunc(callers, func(a, b Caller) int { return b.LastRequest.Compare(a.LastRequest) })
	return callers
}
