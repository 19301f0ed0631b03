import { join } from "node:path";
import { modelsOf } from "tau/kit";
import { actors, type HostPart, serve, services } from "tau/kit/host";
import { ModelsFile } from "./models-file.ts";
import { modelServers } from "./protocol.ts";
import { fetchModels, testModel } from "./requests.ts";

export default (async ({ peer }) => {
  const file = new ModelsFile(join((await peer.ask(services, "folders", {})).piAgent, "models.json"));
  const environment = () => peer.ask(services, "environment", {});
  const catalog = () => peer.ask(modelsOf("pi"), "refresh", {});
  const served = serve(modelServers.protocol, {
    list: () => file.list(),
    "fetch-models": async (connection) => fetchModels(file.endpointOf(connection), await environment()),
    async test(connection) {
      const env = await environment();
      const start = performance.now();
      await testModel(file.endpointOf(connection), env, connection.model);
      return performance.now() - start;
    },
    async save(server) {
      const { providers, problem } = await catalog();
      if (!providers) throw new Error(`Pi could not list its providers, so nothing was saved. ${problem ?? ""}`);
      file.save(
        server,
        providers.map(({ id }) => id),
      );
      await catalog();
    },
    async remove({ id }) {
      file.remove(id);
      await catalog();
    },
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
