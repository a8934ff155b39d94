import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { isDeepStrictEqual } from "node:util";
import * as cdk from "aws-cdk-lib";
import { Annotations, Match } from "aws-cdk-lib/assertions";
import * as ec2 from "aws-cdk-lib/aws-ec2";
import * as eks from "aws-cdk-lib/aws-eks";
import * as iam from "aws-cdk-lib/aws-iam";
import * as kms from "aws-cdk-lib/aws-kms";
import * as lambda from "aws-cdk-lib/aws-lambda";
import * as cr from "aws-cdk-lib/custom-resources";
import { Ekscfn, useEkscfn } from "../lib";
import {
  addCluster,
  cdkProviders,
  clusterProps,
  grants,
  newApp,
  only,
  polling,
  type Properties,
  type Resource,
  resource,
  stacks,
  tableGrants,
  templateOf,
  zipOf,
} from "./synthesis";

const LAYER_ARN = "arn:aws:lambda:us-east-1:111122223333:layer:monitoring:1";

/** An app with one stack, which `prepare` gets before the stack's cluster is defined. */
function oneCluster(prepare: (app: cdk.App, stack: cdk.Stack) => void) {
  const app = newApp();
  const stack = new cdk.Stack(app, "Stack");
  prepare(app, stack);
  addCluster(stack);
  return stack;
}

function providerOf(stack: cdk.Stack) {
  return templateOf(only(cdkProviders(stack)));
}

function injectFunctions(
  scope: cdk.Stage | cdk.Stack,
  props: Partial<lambda.FunctionProps>,
  matches: (id: string) => boolean = () => true,
) {
  cdk.PropertyInjectors.of(scope).add({
    constructUniqueId: lambda.Function.PROPERTY_INJECTION_ID,
    inject: (original: lambda.FunctionProps, { id }) => (matches(id) ? { ...original, ...props } : original),
  });
}

function injectProviders(scope: cdk.Stage | cdk.Stack, props: Partial<cr.ProviderProps>) {
  cdk.PropertyInjectors.of(scope).add({
    constructUniqueId: cr.Provider.PROPERTY_INJECTION_ID,
    inject: (original: cr.ProviderProps) =>
      original.isCompleteHandler ? { ...original, ...props } : original,
  });
}

/** Lists every output, resource and property in which two apps differ, with logical IDs less their hashes. */
function differences(before: cdk.App, after: cdk.App): string[] {
  const templates = (app: cdk.App) =>
    new Map(stacks(app).map((stack) => [stack.node.path, templateOf(stack)]));
  const [oldTemplates, newTemplates] = [templates(before), templates(after)];
  assert.deepEqual([...newTemplates.keys()], [...oldTemplates.keys()]);

  const changed = (a: Properties = {}, b: Properties = {}) =>
    Object.keys({ ...a, ...b }).filter((key) => !isDeepStrictEqual(a[key], b[key]));
  // Metadata holds only the paths of assets and notes for cdk-nag.
  const fields = ({ Properties, ...rest }: Resource) => ({ ...rest, ...Properties, Metadata: undefined });
  const change = (a?: Resource, b?: Resource) =>
    !a ? "added" : !b ? "removed" : changed(fields(a), fields(b)).sort().join(" ");

  return [...oldTemplates].flatMap(([path, old]) => {
    const now = newTemplates.get(path);
    const resources = changed(old.Resources, now?.Resources)
      .map((id) => `${id.replace(/[0-9A-F]{8}$/, "")}: ${change(old.Resources[id], now?.Resources[id])}`)
      .filter((line) => !line.endsWith(": "));
    return [...changed(old.Outputs, now?.Outputs), ...resources];
  });
}

describe("synthesis before and after the swap", () => {
  const perProvider = [
    "EkscfnPolicy: added",
    "IsCompleteHandler: Architectures Code Handler Layers Runtime",
    "OnEventHandler: Architectures Code Handler Layers Runtime",
    "Providerwaiterstatemachine: DefinitionString",
    "awscdkawseksClusterResourceProviderNestedStackawscdkawseksClusterResourceProviderNestedStackResource: " +
      "Parameters TemplateURL",
  ];
  const creationRole = (id: string) => `${id}CreationRoleDefaultPolicy: PolicyDocument`;

  const cases: { reason: string; define: (app: cdk.App) => void; flags?: Properties; want: string[] }[] = [
    {
      reason: "only the handlers, the poll and two policies change",
      define: (app) => addCluster(new cdk.Stack(app, "Stack")),
      want: [...perProvider, creationRole("Cluster")],
    },
    {
      reason: "an app older than every feature flag changes no more",
      define: (app) => addCluster(new cdk.Stack(app, "Stack")),
      flags: {},
      want: [...perProvider, creationRole("Cluster")],
    },
    {
      reason: "the handlers keep their VPC, security group and proxy, and lose the layer of Node modules",
      define(app) {
        const stack = new cdk.Stack(app, "Stack");
        const vpc = new ec2.Vpc(stack, "Vpc");
        addCluster(stack, "Cluster", {
          vpc,
          clusterName: "prod",
          defaultCapacity: 2,
          endpointAccess: eks.EndpointAccess.PRIVATE,
          secretsEncryptionKey: new kms.Key(stack, "Key"),
          placeClusterHandlerInVpc: true,
          clusterHandlerSecurityGroup: new ec2.SecurityGroup(stack, "Handlers", { vpc }),
          clusterHandlerEnvironment: { http_proxy: "http://proxy.internal:3128" },
          onEventLayer: lambda.LayerVersion.fromLayerVersionArn(stack, "ProxyAgent", LAYER_ARN),
        });
      },
      want: [...perProvider, creationRole("Cluster")],
    },
    {
      reason: "a Fargate profile is untouched too",
      define(app) {
        const stack = new cdk.Stack(app, "Stack");
        new eks.FargateCluster(stack, "Cluster", clusterProps(stack, "Cluster"));
      },
      want: [...perProvider, creationRole("Cluster")],
    },
    {
      reason: "every stack is swapped, whether or not it is in a stage",
      define(app) {
        addCluster(new cdk.Stack(app, "Stack"), "Test");
        addCluster(new cdk.Stack(new cdk.Stage(app, "Stage"), "Stack"), "Prod");
      },
      want: [...perProvider, ...perProvider, creationRole("Test"), creationRole("Prod")],
    },
    {
      reason: "a nested stack's cluster has a provider of its own",
      define(app) {
        const stack = new cdk.Stack(app, "Stack");
        addCluster(stack, "Outer");
        addCluster(new cdk.NestedStack(stack, "Nested"), "Inner");
      },
      want: [
        ...perProvider,
        ...perProvider,
        creationRole("Outer"),
        creationRole("Inner"),
        "NestedNestedStackNestedNestedStackResource: Parameters TemplateURL",
      ],
    },
    {
      reason: "the app's own function is left alone, though it has a handler's ID",
      define(app) {
        const stack = new cdk.Stack(app, "Stack");
        addCluster(stack);
        const onEventHandler = new lambda.Function(stack, "OnEventHandler", {
          runtime: lambda.Runtime.PYTHON_3_13,
          handler: "index.handler",
          code: lambda.Code.fromInline("handler = print"),
        });
        new cr.Provider(stack, "Provider", { onEventHandler, isCompleteHandler: onEventHandler });
      },
      want: [...perProvider, creationRole("Cluster")],
    },
  ];
  for (const { reason, define, flags, want } of cases) {
    it(reason, () => {
      const [before, after] = [newApp(flags), newApp(flags)];
      useEkscfn(after);
      define(before);
      define(after);
      assert.deepEqual(differences(before, after).sort(), want.sort());
    });
  }
});

describe("the swapped provider", () => {
  const template = providerOf(oneCluster((app) => useEkscfn(app)));

  for (const [id, zip] of [
    ["OnEventHandler", "onevent-arm64.zip"],
    ["IsCompleteHandler", "iscomplete-arm64.zip"],
  ] as const) {
    it(`runs ${zip} as ${id}`, () => {
      const fn = resource(template, id);
      const { Runtime, Handler, Architectures, Layers } = fn.Properties;
      assert.deepEqual(
        [zipOf(fn), Runtime, Handler, Architectures, Layers],
        [zip, "provided.al2023", "bootstrap", ["arm64"], undefined],
      );
    });
  }

  it("polls every 10 s for the same hour", () => {
    assert.deepEqual(polling(template), { seconds: 10, attempts: 360 });
  });

  it("runs on x86_64 when asked", () => {
    const stack = oneCluster((app) => useEkscfn(app, { architecture: lambda.Architecture.X86_64 }));
    const fn = resource(providerOf(stack), "OnEventHandler");
    assert.deepEqual([zipOf(fn), fn.Properties.Architectures], ["onevent-x86_64.zip", ["x86_64"]]);
  });

  it("keeps its runtime under addLambdaRuntime", () => {
    const template = providerOf(
      oneCluster((app) => {
        useEkscfn(app);
        cr.CustomResourceConfig.of(app).addLambdaRuntime(lambda.Runtime.NODEJS_22_X);
      }),
    );
    assert.equal(resource(template, "OnEventHandler").Properties.Runtime, "provided.al2023");
  });
});

describe("permissions", () => {
  /** Returns what the creation role of a cluster may do. */
  function creationRoleGrants(swap: boolean, clusterName: (stack: cdk.Stack) => string | undefined) {
    const stack = new cdk.Stack(newApp(), "Stack");
    if (swap) useEkscfn(stack);
    addCluster(stack, "Cluster", { clusterName: clusterName(stack) });
    return grants(resource(templateOf(stack), "ClusterCreationRoleDefaultPolicy"));
  }

  const lacking = (cluster: string) =>
    tableGrants(({ feature, inCdkRole }) => feature !== "functions" && !inCdkRole, { cluster });

  it("the creation role of aws-eks has each action that the table says it has", () => {
    const actions = (lines: string[]) => lines.map((line) => line.split(" ")[0]?.toLowerCase());
    const granted = actions(creationRoleGrants(false, () => "prod"));
    const expected = actions(
      tableGrants(({ inCdkRole }) => inCdkRole, { cluster: "prod", passedRoles: "role" }),
    );
    assert.deepEqual(
      expected.filter((action) => !granted.includes(action)),
      [],
    );
  });

  for (const { reason, clusterName, want } of [
    {
      reason: "a creation role gains what it lacks, on its own cluster",
      clusterName: () => "prod",
      want: "prod",
    },
    { reason: "an unnamed cluster's role covers all, as it did", clusterName: () => undefined, want: "*" },
    {
      reason: "a name may come from a parameter",
      clusterName: (stack: cdk.Stack) => new cdk.CfnParameter(stack, "Name").valueAsString,
      want: "${Name}",
    },
  ]) {
    it(reason, () => {
      const before = creationRoleGrants(false, clusterName);
      assert.deepEqual(creationRoleGrants(true, clusterName), [...before, ...lacking(want)].sort());
    });
  }

  it("both functions get the policy for reading stacks", () => {
    const policy = resource(providerOf(oneCluster((app) => useEkscfn(app))), "EkscfnPolicy");
    assert.match(
      JSON.stringify(policy.Properties.Roles),
      /OnEventHandlerServiceRole.*IsCompleteHandlerServiceRole/,
    );
  });

  it("attaches to a role from another stack without making a cycle", () => {
    const stack = oneCluster((app, stack) => {
      const assumedBy = new iam.ServicePrincipal("lambda.amazonaws.com");
      const role = new iam.Role(new cdk.Stack(app, "Roles"), "Shared", { assumedBy });
      injectFunctions(stack, { role }, (id) => ["OnEventHandler", "IsCompleteHandler"].includes(id));
      useEkscfn(stack);
    });
    assert.equal((resource(providerOf(stack), "EkscfnPolicy").Properties.Roles as unknown[]).length, 1);
  });

  it("warns of an immutable role, and attaches nothing to it", (t) => {
    t.mock.method(process.stderr, "write", () => true); // Synthesis prints the warning too.
    const stack = oneCluster((app, stack) => {
      const arn = "arn:aws:iam::111122223333:role/functions";
      injectFunctions(app, { role: iam.Role.fromRoleArn(stack, "Imported", arn, { mutable: false }) });
      useEkscfn(app);
    });
    assert.doesNotMatch(JSON.stringify(providerOf(stack)), /DescribeStacks/);
    Annotations.fromStack(stack).hasWarning(
      "*",
      Match.stringLikeRegexp("grant it cloudformation:DescribeStacks"),
    );
  });
});

describe("ekscfn's own properties", () => {
  /** Returns the properties of a cluster's resource that aws-eks does not set. */
  function ownProperties(stack: cdk.Stack, id: string) {
    const { Properties } = resource(templateOf(stack), id);
    const fromCdk = ["AssumeRoleArn", "AttributesRevision", "Config", "ServiceToken"];
    return Object.fromEntries(Object.entries(Properties).filter(([name]) => !fromCdk.includes(name)));
  }

  it("are not stated unless they are given, so the swap never consents to replacing a cluster in use", () => {
    assert.deepEqual(
      ownProperties(
        oneCluster((app) => Ekscfn.use(app)),
        "Cluster",
      ),
      {},
    );
  });

  it("reach the clusters of every stage, and the nearest call wins", () => {
    const app = newApp();
    useEkscfn(app, { replaceOnChanges: [], versionChanges: { addons: ["*"] }, sequenceUpdates: false });
    const prod = new cdk.Stack(new cdk.Stage(app, "Stage"), "Prod");
    addCluster(prod);
    const test = new cdk.Stack(app, "Test");
    Ekscfn.use(addCluster(test), {
      replaceOnChanges: ["name"],
      versionChanges: { skipChecks: ["nodes"] },
      sequenceUpdates: undefined,
      managementPolicies: ["Observe"],
      deletionPolicy: "Orphan",
      takeOverFrom: "Old/Cluster",
    });

    assert.deepEqual(ownProperties(prod, "Cluster"), {
      ReplaceOnChanges: [],
      SequenceUpdates: false,
      VersionChanges: { Addons: ["*"] },
    });
    assert.deepEqual(ownProperties(test, "Cluster"), {
      ReplaceOnChanges: ["name"],
      SequenceUpdates: false,
      VersionChanges: { SkipChecks: ["nodes"] },
      ManagementPolicies: ["Observe"],
      DeletionPolicy: "Orphan",
      TakeOverFrom: "Old/Cluster",
    });
    const passesAnyRole = (stack: cdk.Stack) =>
      grants(resource(templateOf(stack), "ClusterCreationRoleDefaultPolicy")).some((line) =>
        /^iam:PassRole .*role\/\*$/.test(line),
      );
    assert.deepEqual([passesAnyRole(prod), passesAnyRole(test)], [true, false]);
  });

  it("leave an override of the app's own alone", () => {
    const stack = oneCluster((app) => useEkscfn(app, { sequenceUpdates: false }));
    const cfn = stack.node.findChild("Cluster").node.defaultChild?.node.defaultChild?.node.defaultChild;
    (cfn as cdk.CfnResource).addPropertyOverride("ReplaceOnChanges", ["name"]);
    assert.deepEqual(ownProperties(stack, "Cluster"), { ReplaceOnChanges: ["name"], SequenceUpdates: false });
  });

  it("are refused for a cluster that runs the Node handlers, which would ignore them", () => {
    const stack = new cdk.Stack(newApp(), "Stack");
    useEkscfn(addCluster(stack), { deletionPolicy: "Orphan" });
    assert.throws(() => templateOf(stack), /could not swap the handlers of Stack/);
  });

  it("do not include the architecture, which a stack's clusters share", () => {
    const cluster = addCluster(new cdk.Stack(newApp(), "Stack"));
    assert.throws(
      () => useEkscfn(cluster, { architecture: lambda.Architecture.X86_64 }),
      /share their handlers/,
    );
  });
});

describe("an app's own injectors", () => {
  type Inject = (scope: cdk.Stage | cdk.Stack) => void;
  const cases: { reason: string; prepare: (app: cdk.App, stack: cdk.Stack, inject: Inject) => void }[] = [
    {
      reason: "one on the same scope still runs",
      prepare(app, _, inject) {
        inject(app);
        useEkscfn(app);
      },
    },
    {
      reason: "one further out still runs, even if it is added later",
      prepare(app, stack, inject) {
        useEkscfn(stack);
        inject(app);
      },
    },
    {
      reason: "one further in runs when useEkscfn is called there as well",
      prepare(app, stack, inject) {
        useEkscfn(app);
        inject(stack);
        useEkscfn(stack);
      },
    },
    {
      reason: "calling useEkscfn twice does no harm",
      prepare(app, _, inject) {
        inject(app);
        useEkscfn(app);
        useEkscfn(app);
      },
    },
  ];

  for (const { reason, prepare } of cases) {
    it(reason, () => {
      const template = providerOf(
        oneCluster((app, stack) => {
          prepare(app, stack, (scope) => {
            injectFunctions(scope, {
              memorySize: 256,
              runtime: lambda.Runtime.NODEJS_22_X,
              architecture: lambda.Architecture.X86_64,
              layers: [lambda.LayerVersion.fromLayerVersionArn(stack, "Monitoring", LAYER_ARN)],
            });
            injectProviders(scope, { totalTimeout: cdk.Duration.minutes(47) });
          });
        }),
      );
      const fn = resource(template, "OnEventHandler");
      assert.deepEqual(
        [zipOf(fn), fn.Properties.Runtime, fn.Properties.MemorySize, fn.Properties.Layers],
        ["onevent-x86_64.zip", "provided.al2023", 256, [LAYER_ARN]],
      );
      assert.equal(resource(template, "ProviderframeworkonEvent").Properties.MemorySize, 256);
      assert.deepEqual(polling(template), { seconds: 10, attempts: 282 });
    });
  }
});

describe("synthesis fails", () => {
  it("when there is nothing to swap", () => {
    const app = newApp();
    useEkscfn(app);
    new cdk.Stack(app, "Stack");
    assert.throws(() => app.synth(), /useEkscfn swapped nothing/);
  });

  it("when the call comes after a cluster, though it is in time for another", () => {
    const app = newApp();
    addCluster(new cdk.Stack(app, "Early"));
    useEkscfn(app);
    addCluster(new cdk.Stack(app, "Late"));
    assert.throws(() => app.synth(), /^(?!.*Late).*could not swap the handlers of Early/s);
  });

  const cases: { reason: string; interfere: (app: cdk.App, stack: cdk.Stack) => void }[] = [
    {
      reason: "when a later injector for Function replaces ours",
      interfere: (app) => injectFunctions(app, {}),
    },
    {
      reason: "when a later injector for Provider replaces ours",
      interfere: (app) => injectProviders(app, {}),
    },
    { reason: "when the stack's injector hides ours", interfere: (_, stack) => injectFunctions(stack, {}) },
    {
      reason: "when an aspect would put Go code on a Node runtime",
      interfere(app) {
        cdk.Aspects.of(app).add({
          visit(node) {
            if (node instanceof lambda.CfnFunction) node.runtime = "nodejs22.x";
          },
        });
      },
    },
  ];
  for (const { reason, interfere } of cases) {
    it(reason, () => {
      const stack = oneCluster((app, stack) => {
        useEkscfn(app);
        interfere(app, stack);
      });
      assert.throws(() => templateOf(stack), /could not swap the handlers of Stack/);
    });
  }
});
