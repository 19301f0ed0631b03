export { isCovered, TOKEN_KINDS, usageOf as of } from "../../host/usage.ts";
