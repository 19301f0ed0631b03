export { approvalCard as card } from "../approval.ts";
export { DENIALS } from "../../protocol/denials.ts";
export type { ApprovalSubject as Subject } from "../../protocol/approval.ts";
export { refusalIn } from "../../protocol/denials.ts";
export { visible } from "../approval.ts";
export { question } from "../../protocol/question.ts";
