import { releaseDatesProtocol } from "tau/kit/host";

export const modelDates = { path: "kit/tau.model-catalog/dates", protocol: releaseDatesProtocol };
