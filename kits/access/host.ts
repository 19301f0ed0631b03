import { DENIALS } from "tau/kit";
import { gates, type HostPart } from "tau/kit/host";
import { approvalFor } from "./approval.ts";

export default (() => [
  gates.of({
    enforcesAccess: true,
    async check(call) {
      const { access, action, name } = call;
      if (access === "default" || access === "full" || action === "read" || action === "search") return undefined;
      if (access === "read-only") return `This thread is read-only, so ${name} was not run. ${DENIALS.readOnly}`;
      return (await call.ask(approvalFor(call))) === true ? undefined : DENIALS.byUser;
    },
  }),
]) satisfies HostPart;
