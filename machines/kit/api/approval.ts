export { approvalCard as card } from "../approval.ts";
export { DENIALS } from "../../protocol/denials.ts";
