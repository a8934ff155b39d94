AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: ekscfn, the provider of Custom::EKSCluster and Custom::EKSFargateProfile

# CloudFormation -> GatewayFunction -> Waiter -> ResponderFunction -> CloudFormation
#                                        |
#                          OnEventFunction, IsCompleteFunction -> EKS
#
# There is no Globals section, which would reach the other functions of a template
# that this one is merged into.
#
# `sam local invoke` can set only the variables that a template names. Those that are
# AWS::NoValue are there for it, and a deployed function does not have them. An empty
# AWS_ENDPOINT_URL would erase the one that an emulator of AWS gives its functions.

Parameters:
  Architecture:
    Description: The functions' processor.
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
  AssumableRoleArns:
    Description: The roles that a resource may name in AssumeRoleArn. None by default.
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^$|^arn:[a-z-]+:iam::\d{12}:role/.+$
    ConstraintDescription: must be a comma-separated list of role ARNs
  PassableRoleArns:
    Description: The cluster, node, pod execution and add-on roles that may be handed to EKS. Any in this account by default.
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^$|^arn:[a-z-]+:iam::\d{12}:role/.+$
    ConstraintDescription: must be a comma-separated list of role ARNs
  EncryptionKeyArns:
    Description: The KMS keys that may encrypt a cluster, besides those whose own policy names the provider's role.
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^$|^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key/.+$
    ConstraintDescription: must be a comma-separated list of key ARNs, not aliases
  ManagementPolicies:
    Description: Whether resources may set ManagementPolicies.
    Type: String
    Default: enabled
    AllowedValues: [enabled, disabled]
  PollSeconds:
    Description: The longest pause between two polls.
    Type: Number
    Default: 5
    AllowedValues: [3, 4, 5, 6, 7, 8, 9]
  TimeoutSeconds:
    Description: The time allowed for each request. A resource's shorter ServiceTimeout wins.
    Type: Number
    Default: 3600
    MinValue: 60
    MaxValue: 3600
  ProviderSubnetIds:
    Description: Subnets for the functions, with a route to EKS, STS, CloudFormation, Step Functions, Lambda and S3. No VPC by default.
    Type: CommaDelimitedList
    Default: ""
  ProviderSecurityGroupIds:
    Description: Security groups for the functions. Required with ProviderSubnetIds.
    Type: CommaDelimitedList
    Default: ""
  ProxyUrl:
    Description: A proxy for every call to AWS and for the response to CloudFormation.
    Type: String
    Default: ""
    NoEcho: true
    AllowedPattern: ^$|^(https?|socks5h?)://\S+$
    ConstraintDescription: must be an http, https, socks5 or socks5h URL
  NoProxy:
    Description: Comma-separated hosts and domains that are reached without the proxy.
    Type: String
    Default: ""
  PermissionsBoundaryArn:
    Description: A managed policy that bounds each of the provider's roles.
    Type: String
    Default: ""
  LogRetentionDays:
    Description: How long logs are kept. 0 keeps them for ever.
    Type: Number
    Default: 90
    AllowedValues: [0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
  ExportPrefix:
    Description: What the names of the exports start with. The stack's name by default, which a stack set makes up.
    Type: String
    Default: ""
    AllowedPattern: ^[A-Za-z0-9:-]*$
    ConstraintDescription: must have only letters, digits, colons and hyphens

Conditions:
  HasAssumableRoles: !Not [!Equals [!Join ["", !Ref AssumableRoleArns], ""]]
  HasPassableRoles: !Not [!Equals [!Join ["", !Ref PassableRoleArns], ""]]
  HasEncryptionKeys: !Not [!Equals [!Join ["", !Ref EncryptionKeyArns], ""]]
  HasPermissionsBoundary: !Not [!Equals [!Ref PermissionsBoundaryArn, ""]]
  HasExportPrefix: !Not [!Equals [!Ref ExportPrefix, ""]]
  ProviderInVpc: !Not [!Equals [!Join ["", !Ref ProviderSubnetIds], ""]]
  KeepsLogsForEver: !Equals [!Ref LogRetentionDays, "0"]

Resources:
  # The ServiceToken. CloudFormation lets no resource change its token, so
  # renaming or replacing this function would leave every cluster's stack unable to deploy.
  GatewayFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      Description: Takes CloudFormation's requests and starts the waiter
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      MemorySize: 128
      Timeout: 900 # It polls a rollback or a Delete itself if the waiter cannot be started.
      Role: !GetAtt GatewayRole.Arn
      LoggingConfig:
        LogGroup: !Ref ProviderLogGroup
      VpcConfig: !If
        - ProviderInVpc
        - {SubnetIds: !Ref ProviderSubnetIds, SecurityGroupIds: !Ref ProviderSecurityGroupIds}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          EKSCFN_WAITER_ARN: !Ref Waiter
          EKSCFN_ON_EVENT_ARN: !GetAtt OnEventFunction.Arn
          EKSCFN_IS_COMPLETE_ARN: !GetAtt IsCompleteFunction.Arn
          EKSCFN_POLL_SECONDS: !Ref PollSeconds
          EKSCFN_TIMEOUT_SECONDS: !Ref TimeoutSeconds
          https_proxy: !Ref ProxyUrl
          no_proxy: !Ref NoProxy
          AWS_ENDPOINT_URL: !Ref AWS::NoValue

  Waiter:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: STANDARD
      Role: !GetAtt WaiterRole.Arn
      DefinitionUri: waiter.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        OnEventFunction: !GetAtt OnEventFunction.Arn
        IsCompleteFunction: !GetAtt IsCompleteFunction.Arn
        ResponderFunction: !GetAtt ResponderFunction.Arn

  OnEventFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      Description: Starts to create, update or delete a cluster or Fargate profile
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      MemorySize: 128
      Timeout: 60
      Role: !GetAtt HandlerRole.Arn
      LoggingConfig:
        LogGroup: !Ref ProviderLogGroup
      VpcConfig: !If
        - ProviderInVpc
        - {SubnetIds: !Ref ProviderSubnetIds, SecurityGroupIds: !Ref ProviderSecurityGroupIds}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          EKSCFN_MANAGEMENT_POLICIES: !Ref ManagementPolicies
          https_proxy: !Ref ProxyUrl
          no_proxy: !Ref NoProxy
          AWS_ENDPOINT_URL: !Ref AWS::NoValue
          EKSCFN_ALLOW_REAL_AWS: !Ref AWS::NoValue

  IsCompleteFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      Description: Polls a request that is in progress and starts its next step
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      MemorySize: 128
      Timeout: 60
      Role: !GetAtt HandlerRole.Arn
      LoggingConfig:
        LogGroup: !Ref ProviderLogGroup
      VpcConfig: !If
        - ProviderInVpc
        - {SubnetIds: !Ref ProviderSubnetIds, SecurityGroupIds: !Ref ProviderSecurityGroupIds}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          EKSCFN_MANAGEMENT_POLICIES: !Ref ManagementPolicies
          https_proxy: !Ref ProxyUrl
          no_proxy: !Ref NoProxy
          AWS_ENDPOINT_URL: !Ref AWS::NoValue
          EKSCFN_ALLOW_REAL_AWS: !Ref AWS::NoValue

  # This runs the gateway's binary too. A single function for both jobs would make a
  # circular dependency, because the gateway names the waiter and the waiter names this function.
  ResponderFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      Description: Sends the response to CloudFormation when the waiter ends
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      MemorySize: 128
      Timeout: 60
      Role: !GetAtt ResponderRole.Arn
      LoggingConfig:
        LogGroup: !Ref ProviderLogGroup
      VpcConfig: !If
        - ProviderInVpc
        - {SubnetIds: !Ref ProviderSubnetIds, SecurityGroupIds: !Ref ProviderSecurityGroupIds}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          https_proxy: !Ref ProxyUrl
          no_proxy: !Ref NoProxy
          AWS_ENDPOINT_URL: !Ref AWS::NoValue
      Events:
        Interrupted:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.states]
              detail-type: [Step Functions Execution Status Change]
              detail:
                stateMachineArn: [!Ref Waiter]
                status: [ABORTED, FAILED, TIMED_OUT]

  ProviderLogGroup:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      RetentionInDays: !If [KeepsLogsForEver, !Ref AWS::NoValue, !Ref LogRetentionDays]

  FunctionPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: What Lambda itself needs to run the provider's functions
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [logs:CreateLogStream, logs:PutLogEvents]
            Resource: !GetAtt ProviderLogGroup.Arn
          - !If
            - ProviderInVpc
            - Effect: Allow
              Action:
                - ec2:AssignPrivateIpAddresses
                - ec2:CreateNetworkInterface
                - ec2:DeleteNetworkInterface
                - ec2:DescribeNetworkInterfaces
                - ec2:DescribeSubnets
                - ec2:UnassignPrivateIpAddresses
              Resource: "*"
            - !Ref AWS::NoValue

  # Both handlers share it, since isComplete starts updates too. docs/permissions.md
  # gives the reason for each statement, and a test compares them with pkg/permissions.
  HandlerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      PermissionsBoundary: !If [HasPermissionsBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      ManagedPolicyArns:
        - !Ref FunctionPolicy
      Policies:
        - PolicyName: ManageClusters
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ReadStackStatus
                Effect: Allow
                Action: cloudformation:DescribeStacks
                Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/*
              - Sid: ReadStackContents
                Effect: Allow
                Action:
                  - cloudformation:GetTemplate
                  - cloudformation:ListStackResources
                Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/*
              - !If
                - HasAssumableRoles
                - Sid: AssumeListedRoles
                  Effect: Allow
                  Action: sts:AssumeRole
                  Resource: !Ref AssumableRoleArns
                - !Ref AWS::NoValue
              - Sid: CreateClusters
                Effect: Allow
                Action: eks:CreateCluster
                Resource: "*"
              - Sid: ManageClusters
                Effect: Allow
                Action:
                  - eks:DeleteCluster
                  - eks:DescribeCluster
                  - eks:DescribeUpdate
                  - eks:TagResource
                  - eks:UntagResource
                  - eks:UpdateClusterConfig
                  - eks:UpdateClusterVersion
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/*
              - Sid: AddEncryption
                Effect: Allow
                Action: eks:AssociateEncryptionConfig
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/*
              - Sid: FindCancelledClusters
                Effect: Allow
                Action: eks:ListClusters
                Resource: "*"
              - Sid: ListChildren
                Effect: Allow
                Action: [eks:ListCapabilities, eks:ListFargateProfiles, eks:ListNodegroups]
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/*
              - Sid: ReadNodegroups
                Effect: Allow
                Action: eks:DescribeNodegroup
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:nodegroup/*/*
              - Sid: ReadProfiles
                Effect: Allow
                Action: eks:DescribeFargateProfile
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:fargateprofile/*/*
              - Sid: CreateProfiles
                Effect: Allow
                Action: eks:CreateFargateProfile
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/*
              - Sid: DeleteProfiles
                Effect: Allow
                Action: eks:DeleteFargateProfile
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:fargateprofile/*/*
              - Sid: TagProfiles
                Effect: Allow
                Action: [eks:TagResource, eks:UntagResource]
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:fargateprofile/*/*
              - Sid: ReadVersions
                Effect: Allow
                Action: eks:DescribeClusterVersions
                Resource: "*"
              - Sid: ReadInsights
                Effect: Allow
                Action: [eks:DescribeInsight, eks:ListInsights]
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/*
              - Sid: ListAddons
                Effect: Allow
                Action: eks:ListAddons
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/*
              - Sid: ReadAddons
                Effect: Allow
                Action: eks:DescribeAddon
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:addon/*/*
              - Sid: ReadAddonVersions
                Effect: Allow
                Action: eks:DescribeAddonVersions
                Resource: "*"
              - Sid: UpdateAddons
                Effect: Allow
                Action: eks:UpdateAddon
                Resource:
                  - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:addon/*/*
                  - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:podidentityassociation/*/*
              - Sid: FollowAddonUpdates
                Effect: Allow
                Action: eks:DescribeUpdate
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:addon/*/*
              # The functions do not call the actions below, but EKS requires its caller to have them.
              - Sid: PassRolesToEks
                Effect: Allow
                Action: iam:PassRole
                Resource: !If
                  - HasPassableRoles
                  - !Ref PassableRoleArns
                  - !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/*
                Condition:
                  StringEquals:
                    iam:PassedToService: [eks.amazonaws.com, eks-fargate-pods.amazonaws.com, ec2.amazonaws.com, ec2.amazonaws.com.cn]
              - Sid: PassAddonRolesToEks
                Effect: Allow
                Action: iam:PassRole
                Resource: !If
                  - HasPassableRoles
                  - !Ref PassableRoleArns
                  - !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/*
                Condition:
                  StringEquals:
                    iam:PassedToService: [eks.amazonaws.com]
              - Sid: CheckRoles
                Effect: Allow
                Action: [iam:GetRole, iam:ListAttachedRolePolicies]
                Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/*
              - Sid: CreateEksServiceRoles
                Effect: Allow
                Action: iam:CreateServiceLinkedRole
                Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/aws-service-role/*
                Condition:
                  StringEquals:
                    iam:AWSServiceName: [eks.amazonaws.com, eks-fargate.amazonaws.com]
              - Sid: CheckNetworks
                Effect: Allow
                Action: [ec2:DescribeSubnets, ec2:DescribeVpcs]
                Resource: "*"
              - Sid: AdmitCreatorAndNodes
                Effect: Allow
                Action: eks:CreateAccessEntry
                Resource: !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/*
              - !If
                - HasEncryptionKeys
                - Sid: UseListedKeys
                  Effect: Allow
                  Action: [kms:CreateGrant, kms:DescribeKey]
                  Resource: !Ref EncryptionKeyArns
                - !Ref AWS::NoValue

  GatewayRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      PermissionsBoundary: !If [HasPermissionsBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      ManagedPolicyArns:
        - !Ref FunctionPolicy
      Policies:
        - PolicyName: StartWaiter
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: states:StartExecution
                Resource: !Ref Waiter
        - PolicyName: RollBackWithoutWaiter
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: cloudformation:DescribeStacks
                Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/*
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource:
                  - !GetAtt OnEventFunction.Arn
                  - !GetAtt IsCompleteFunction.Arn

  ResponderRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      PermissionsBoundary: !If [HasPermissionsBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      ManagedPolicyArns:
        - !Ref FunctionPolicy

  # This is apart from its role, because it names the waiter and the waiter depends on the role.
  ResponderPolicy:
    Type: AWS::IAM::Policy
    Properties:
      Roles: [!Ref ResponderRole]
      PolicyName: ReadInterruptedExecutions
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: states:GetExecutionHistory
            Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${Waiter.Name}:*

  WaiterRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: states.amazonaws.com}
            Action: sts:AssumeRole
            Condition:
              StringEquals:
                aws:SourceAccount: !Ref AWS::AccountId
      PermissionsBoundary: !If [HasPermissionsBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      Policies:
        - PolicyName: InvokeFunctions
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource:
                  - !GetAtt OnEventFunction.Arn
                  - !GetAtt IsCompleteFunction.Arn
                  - !GetAtt ResponderFunction.Arn

Outputs:
  ServiceToken:
    Description: The ServiceToken of each Custom::EKSCluster and Custom::EKSFargateProfile
    Value: !GetAtt GatewayFunction.Arn
    Export:
      Name: !If [HasExportPrefix, !Sub "${ExportPrefix}-ServiceToken", !Sub "${AWS::StackName}-ServiceToken"]
  ProviderRoleArn:
    Description: The role that calls EKS, for trust policies and key policies
    Value: !GetAtt HandlerRole.Arn
    Export:
      Name: !If [HasExportPrefix, !Sub "${ExportPrefix}-RoleArn", !Sub "${AWS::StackName}-RoleArn"]
  ProviderLogGroupName:
    Description: Where all the functions log
    Value: !Ref ProviderLogGroup
