package cli

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"
)

// Account chooses the AWS account and region, for the commands that read from one.
type Account struct {
	Region, Profile string
}

// AddFlags adds --region and --profile.
func (o *Account) AddFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.Region, "region", "", "read from `REGION` instead of the configured one")
	cmd.Flags().StringVar(&o.Profile, "profile", "", "use the AWS profile `NAME`")
}

// Load returns the SDK configuration for the account and its Region.
func (o *Account) Load(ctx context.Context) (aws.Config, error) {
	loaded, err := o.LoadForAnyRegion(ctx)
	if err == nil && loaded.Region == "" {
		err = errors.New("no AWS region is configured: give --region, or set AWS_REGION")
	}
	return loaded, err
}

// LoadForAnyRegion is Load for a caller that may know the Region itself.
func (o *Account) LoadForAnyRegion(ctx context.Context) (aws.Config, error) {
	return config.LoadDefaultConfig(ctx, config.WithRegion(o.Region), config.WithSharedConfigProfile(o.Profile))
}
