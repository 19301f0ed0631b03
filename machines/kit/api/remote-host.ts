export { findRemoteHost as find, type RemoteHostInfo as Info, STATUS_WORDS } from "../../protocol/remote-hosts.ts";
