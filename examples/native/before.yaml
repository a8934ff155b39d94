Description: A cluster of CloudFormation's own type. after.yaml changes one line, and `ekscfn plan` shows what that would destroy.

Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Version: "1.36"
      RoleArn: arn:aws:iam::111122223333:role/eks-cluster
      ResourcesVpcConfig:
        SubnetIds: [subnet-0a1b2c3d, subnet-0e4f5a6b]
  Workers:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: !Ref Cluster
      NodeRole: arn:aws:iam::111122223333:role/eks-nodes
      Subnets: [subnet-0a1b2c3d, subnet-0e4f5a6b]
