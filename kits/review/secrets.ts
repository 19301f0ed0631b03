export const LIKELY_SECRET =
  /(^|\/)(\.env[^/]*|\.(npmrc|netrc|pypirc|pgpass)|id_\w+|\.?(secret|credential)s?\/.*|[^/]*(secret|credential)[^/]*)$|\.(env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate)$/i;
