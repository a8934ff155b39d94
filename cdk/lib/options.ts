export type ManagementPolicy = "*" | "Observe" | "Create" | "Update" | "Delete" | "LateInitialize";

/** How one deploy may change the Kubernetes version. */
export interface VersionChanges {
  /**
   * How many minor versions one deploy may climb, one after another.
   * @default 1
   */
  readonly maxMinorSteps?: 1 | 2 | 3;
  /**
   * Whether to upgrade in spite of EKS's upgrade insights.
   * @default false
   */
  readonly force?: boolean;
  /**
   * Whether a lower version starts EKS's rollback by one minor.
   * @default false
   */
  readonly allowDowngrade?: boolean;
  /**
   * The checks, such as `nodes` or `key`, or single insights, to waive, by name.
   * @default - every check is made
   */
  readonly skipChecks?: string[];
  /**
   * The managed add-ons that follow the version, or `["*"]` for all that are installed.
   * @default - add-ons are left alone
   */
  readonly addons?: string[];
}

/** The properties that ekscfn adds to a cluster's resource. */
export interface ResourceOptions {
  /**
   * The paths in the cluster's `Config` whose change replaces it.
   *
   * Stating a path consents to replacing a cluster that is in use, which destroys
   * its workloads. `[]` forbids replacement.
   * @default - a new name or role replaces the cluster, unless it is in use
   */
  readonly replaceOnChanges?: string[];
  /**
   * Whether one deploy may make several EKS updates.
   * @default true
   */
  readonly sequenceUpdates?: boolean;
  /**
   * How one deploy may change the Kubernetes version.
   * @default - one minor version up, after every check
   */
  readonly versionChanges?: VersionChanges;
  /**
   * What the provider may do to the cluster.
   * @default ["*"]
   */
  readonly managementPolicies?: ManagementPolicy[];
  /**
   * What the provider does when CloudFormation deletes the resource.
   * @default "Delete"
   */
  readonly deletionPolicy?: "Delete" | "Orphan";
  /**
   * The present owner, as `STACK/LogicalId`, from which the cluster may be adopted.
   * @default - a cluster that another resource owns is not adopted
   */
  readonly takeOverFrom?: string;
}

/** Returns the resource's properties for the options that are given. It never states a default. */
export function resourceProperties(options: ResourceOptions): Record<string, unknown> {
  const versions = options.versionChanges;
  return withoutUndefined({
    ReplaceOnChanges: options.replaceOnChanges,
    SequenceUpdates: options.sequenceUpdates,
    VersionChanges:
      versions &&
      withoutUndefined({
        MaxMinorSteps: versions.maxMinorSteps,
        Force: versions.force,
        AllowDowngrade: versions.allowDowngrade,
        SkipChecks: versions.skipChecks,
        Addons: versions.addons,
      }),
    ManagementPolicies: options.managementPolicies,
    DeletionPolicy: options.deletionPolicy,
    TakeOverFrom: options.takeOverFrom,
  });
}

export function withoutUndefined<T extends object>(object: T): Partial<T> {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as Partial<T>;
}
