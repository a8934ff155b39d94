// The app that cli.test.ts gives the CDK's command line. Without options it keeps the Node handlers.

import { App, Stack } from "aws-cdk-lib";
import * as eks from "aws-cdk-lib/aws-eks";
import recommendedFlags from "aws-cdk-lib/recommended-feature-flags.json";
import { useEkscfn, type UseEkscfnOptions } from "../lib";
import { addCluster } from "./synthesis";

const app = new App({ context: recommendedFlags });
const { version, options } = JSON.parse(app.node.getContext("settings") as string) as {
  version: string;
  options?: UseEkscfnOptions;
};
if (options) useEkscfn(app, options);
addCluster(new Stack(app, "Platform"), "Cluster", {
  version: eks.KubernetesVersion.of(version),
  defaultCapacity: 2,
});
