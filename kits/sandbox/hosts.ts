/** The hosts from which common package managers download. A forge is not among them, since anyone can push to one. */
export const REGISTRIES = [
  "registry.npmjs.org",
  "registry.yarnpkg.com",
  "repo.yarnpkg.com",
  "jsr.io",
  "npm.jsr.io",
  "nodejs.org",
  "pypi.org",
  "files.pythonhosted.org",
  "conda.anaconda.org",
  "index.crates.io",
  "static.crates.io",
  "static.rust-lang.org",
  "proxy.golang.org",
  "sum.golang.org",
  "rubygems.org",
  "index.rubygems.org",
  "repo.maven.apache.org",
  "repo1.maven.org",
  "plugins.gradle.org",
  "plugins-artifacts.gradle.org",
  "services.gradle.org",
  "api.nuget.org",
  "repo.packagist.org",
  "repo.hex.pm",
  "pub.dev",
];

/** In a list of hosts, `*.` stands for any subdomain. */
export function isListed(host: string, list: readonly string[]): boolean {
  return list.some((entry) => (entry.startsWith("*.") ? host.endsWith(entry.slice(1)) : host === entry));
}
