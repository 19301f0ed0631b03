export const LIKELY_SECRET =
  /(^|\/)(\.env[^/]*|\.npmrc|\.netrc|id_\w+|[^/]*(secret|credential)[^/]*)$|\.(env|pem|key)$/i;
