import assert from "node:assert";
import { AspectPriority, Aspects, CfnResource, Lazy, NestedStack, Stack, type Stage } from "aws-cdk-lib";
import * as eks from "aws-cdk-lib/aws-eks";
import * as lambda from "aws-cdk-lib/aws-lambda";
import * as cr from "aws-cdk-lib/custom-resources";
import type { IConstruct } from "constructs";
import { POLL_INTERVAL, type Program, RUNTIME, programProps } from "./functions";
import { addInjector } from "./injectors";
import { checkRouteToCloudFormation } from "./network";
import { followVersion } from "./nodegroups";
import { type ResourceOptions, resourceProperties, withoutUndefined } from "./options";
import { extendCdkCreationRole, grantFunctions } from "./permissions";

/** The nested stack that aws-eks makes in each stack with a cluster. Its source spells the ID with a slash. */
const CDK_PROVIDER_ID = "@aws-cdk--aws-eks.ClusterResourceProvider";

/** The functions in that stack, by ID, and what each is to run. */
const HANDLERS = new Map<string, Program>([
  ["OnEventHandler", "onevent"],
  ["IsCompleteHandler", "iscomplete"],
]);

const POLICY_ID = "EkscfnPolicy";

const CDK_RESOURCE_TYPE = "Custom::AWSCDK-EKS-Cluster";

/** The options that useEkscfn was given for each scope. */
const optionsByScope = new WeakMap<IConstruct, UseEkscfnOptions>();

export interface UseEkscfnOptions extends ResourceOptions {
  /**
   * The processor of the two functions, which all clusters of a stack share.
   * @default - ARM_64, unless the app's own property injector chooses
   */
  readonly architecture?: lambda.Architecture;
  /**
   * Whether each cluster's managed node groups are upgraded after it, in the same deploy.
   *
   * Turning this on may replace the nodes of deployed node groups, so deploy it by itself.
   * @default false - a node group stays at the version with which it was created
   */
  readonly nodegroupsFollowVersion?: boolean;
}

/**
 * Makes every `aws-eks` cluster and Fargate profile in an app, stage or stack
 * run on ekscfn. Call it before defining them, and after adding any property
 * injectors to the same scope.
 *
 * The service token and all logical IDs stay as they are, so neither adding nor
 * removing this call sends a cluster an event, unless it is given options.
 * Those apply to every cluster in the scope. To set them for one cluster, call this
 * again with that cluster as the scope.
 */
export function useEkscfn(scope: Stage | Stack | eks.Cluster, options: UseEkscfnOptions = {}): void {
  if (!(scope instanceof eks.Cluster)) {
    swapHandlers(scope, options.architecture);
  } else if (options.architecture) {
    throw new Error(
      "The clusters of a stack share their handlers, so give architecture to useEkscfn on the app or the stack.",
    );
  }
  optionsByScope.set(scope, { ...optionsByScope.get(scope), ...withoutUndefined(options) });
  scope.node.addValidation({ validate: () => problems(scope) });
}

/** `useEkscfn` for Python, Java, .NET and Go, which cannot call a TypeScript function outside a class. */
// eslint-disable-next-line @typescript-eslint/no-extraneous-class -- jsii translates only classes.
export class Ekscfn {
  /**
   * Makes every `aws-eks` cluster and Fargate profile in an app, stage or stack run on ekscfn.
   *
   * Call it before defining them. Call it again with a cluster to set ekscfn's properties for that one.
   */
  static use(scope: Stage | Stack | eks.Cluster, options: UseEkscfnOptions = {}): void {
    useEkscfn(scope, options);
  }

  // eslint-disable-next-line @typescript-eslint/no-empty-function -- It keeps a constructor out of the bindings.
  private constructor() {}
}

function swapHandlers(scope: IConstruct, architecture?: lambda.Architecture) {
  addInjector<lambda.FunctionProps>(scope, lambda.Function.PROPERTY_INJECTION_ID, (props, at, others) => {
    const program = HANDLERS.get(at.id);
    if (!program || !isCdkProvider(at.scope)) return others(props);

    // The CDK's layers hold Node modules. The app's injector may add layers of its
    // own and choose the architecture to go with them, but not what the function runs.
    const chosen = others({ ...props, ...programProps(program, architecture), layers: [] });
    if (program === "onevent") checkRouteToCloudFormation(at.scope, chosen);
    return { ...chosen, ...programProps(program, architecture ?? chosen.architecture) };
  });

  addInjector<cr.ProviderProps>(scope, cr.Provider.PROPERTY_INJECTION_ID, (props, at, others) => {
    if (!isCdkProvider(at.scope)) return others(props);

    // Nested scopes may both have called useEkscfn.
    if (!at.scope.node.tryFindChild(POLICY_ID)) extendProvider(at.scope, props);
    return others({ ...props, queryInterval: POLL_INTERVAL });
  });
}

type CdkProvider = NestedStack & { readonly nestedStackParent: Stack };

function isCdkProvider(construct: IConstruct): construct is CdkProvider {
  return NestedStack.isNestedStack(construct) && construct.node.id === CDK_PROVIDER_ID;
}

function extendProvider(provider: CdkProvider, props: cr.ProviderProps) {
  const stack = provider.nestedStackParent;
  grantFunctions(provider, POLICY_ID, stack, [props.onEventHandler.role, props.isCompleteHandler?.role]);

  // The cluster's constructor is still running, so its role and properties are changed later, by an aspect.
  const visit = (cluster: IConstruct) => {
    if (!(cluster instanceof eks.Cluster) || Stack.of(cluster) !== stack) return;
    const options = optionsFor(cluster);
    extendCdkCreationRole(cluster.adminRole, nameOrAny(cluster), options.versionChanges?.addons);
    const resource = resourceOf(cluster);
    for (const [name, value] of Object.entries(resourceProperties(options)))
      resource.addPropertyOverride(name, value);
    if (options.nodegroupsFollowVersion) followVersion(cluster, resource, options.managementPolicies);
  };
  Aspects.of(stack).add({ visit }, { priority: AspectPriority.MUTATING });
}

/** Takes each option from the call of useEkscfn that is nearest to the cluster. */
function optionsFor(cluster: eks.Cluster): UseEkscfnOptions {
  return cluster.node.scopes.reduce((outer, scope) => ({ ...outer, ...optionsByScope.get(scope) }), {});
}

/** Like the CDK's own statements, ours cover every cluster if this one's name is generated. */
function nameOrAny(cluster: eks.Cluster): string {
  // clusterName would refer to the cluster, which waits for the role that needs the name.
  const name = cluster["physicalName"];
  return Lazy.string({ produce: () => (Stack.of(cluster).resolve(name) ? name : "*") });
}

function resourceOf(cluster: eks.Cluster): CfnResource {
  const resource = cluster.node
    .findAll()
    .filter((child) => CfnResource.isCfnResource(child))
    .find(({ cfnResourceType }) => cfnResourceType === CDK_RESOURCE_TYPE);
  assert(resource, `${cluster.node.path} has no ${CDK_RESOURCE_TYPE}`);
  return resource;
}

/** Returns an error for handlers that were not swapped. The CDK itself says nothing if an injector never matches. */
function problems(scope: IConstruct): string[] {
  const candidates = scope instanceof eks.Cluster ? Stack.of(scope).node.children : scope.node.findAll();
  const providers = candidates.filter(isCdkProvider);
  if (providers.length === 0) {
    return [
      "useEkscfn swapped nothing: there is no Cluster of aws-cdk-lib/aws-eks in this scope. " +
        "aws-eks-v2 and CfnCluster have no handlers to swap.",
    ];
  }
  return providers
    .filter((provider) => !isSwapped(provider))
    .map(
      ({ nestedStackParent: stack }) =>
        `useEkscfn could not swap the handlers of ${stack.node.path}. Call it on the app or the stack, ` +
        "before defining the cluster and after adding property injectors. If the stack has its own injector " +
        "for Function or Provider, call it on the stack as well. No aspect may set these functions' runtime.",
    );
}

function isSwapped({ node }: CdkProvider): boolean {
  const runtimeOf = (id: string) =>
    (node.tryFindChild(id)?.node.defaultChild as lambda.CfnFunction | undefined)?.runtime;
  return !!node.tryFindChild(POLICY_ID) && [...HANDLERS.keys()].every((id) => runtimeOf(id) === RUNTIME.name);
}
