import { useState } from "react";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";
import { Spinner } from "../ui/Notice";
import { type Connect, type LocalServer, useLocalServers } from "./queries";

/** Offers each Ollama or LM Studio that is running. */
export function LocalServers({ connect }: { connect: Connect }) {
  const { data = [] } = useLocalServers();
  return data.map((server) => <Offer key={server.provider} server={server} connect={connect} />);
}

function Offer({ server, connect }: { server: LocalServer; connect: Connect }) {
  const t = useWords();
  const { provider, title, address, models } = server;
  const [picked, setPicked] = useState("");
  const model = models.includes(picked) ? picked : models[0];
  return (
    <section className="local-server" aria-label={title}>
      <p>
        <strong>{t.connect.running(title)}</strong> <span className="faint">{address}</span>
      </p>
      {model ? (
        <div className="row">
          {models.length > 1 && (
            <select
              aria-label={t.connect.modelOf(title)}
              value={model}
              onChange={(event) => setPicked(event.target.value)}
            >
              {models.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          )}
          <button
            type="button"
            className="primary"
            disabled={connect.isPending}
            onClick={() => connect.mutate({ provider, address, model })}
          >
            {connect.isPending && connect.variables.address === address && <Spinner />} {t.connect.use(model)}
          </button>
        </div>
      ) : (
        <p>
          <Rich text={t.connect.noModelYet(title)} />
        </p>
      )}
    </section>
  );
}
