// Runs once its host has ended. See `startReaper`.
import { joinGroupRecords } from "../system/process-groups.ts";
import { killTagged } from "../system/process-tags.ts";

const tag = process.argv[2] ?? "";
joinGroupRecords(tag);
killTagged(tag);
