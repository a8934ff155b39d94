AWSTemplateFormatVersion: "2010-09-09"
Description: Takes over an EKS cluster that already exists, in two deploys

# 1. Deploy with Stage=observe. Nothing is written; check the outputs.
# 2. Deploy with Stage=manage. The stack becomes the owner, and every field stated
#    below is brought in line. From then on, deleting the stack deletes the cluster.
#
# `ekscfn adopt --cluster NAME` prints a Config that matches a live cluster, and the
# TakeOverFrom that is needed if another ekscfn resource owns it.

Parameters:
  ProviderStack:
    Description: The name of the stack that was deployed from template.yaml
    Type: String
    Default: ekscfn
  Stage:
    Type: String
    Default: observe
    AllowedValues: [observe, manage]
  ClusterName:
    Type: String
  ClusterRoleArn:
    Description: The role that the cluster has now
    Type: String
  SubnetIds:
    Description: The subnets that the cluster has now
    Type: List<AWS::EC2::Subnet::Id>

Conditions:
  Manages: !Equals [!Ref Stage, manage]

Resources:
  Cluster:
    Type: Custom::EKSCluster
    Properties:
      ServiceToken:
        Fn::ImportValue: !Sub ${ProviderStack}-ServiceToken
      ManagementPolicies: !If [Manages, ["*"], [Observe]]
      Config:
        name: !Ref ClusterName
        roleArn: !Ref ClusterRoleArn
        resourcesVpcConfig:
          subnetIds: !Ref SubnetIds

Outputs:
  Arn:
    Value: !GetAtt Cluster.Arn
  Endpoint:
    Value: !GetAtt Cluster.Endpoint
