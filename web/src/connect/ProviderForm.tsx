import { useEffect, useRef, useState } from "react";
import { useWords } from "../i18n";
import { dollars } from "../i18n/format";
import { Rich } from "../text/Rich";
import { Failure, Spinner } from "../ui/Notice";
import {
  type Connect,
  type ConnectedModel,
  type ConnectionInfo,
  type Provider,
  useModelList,
} from "./queries";

const TYPED = ""; // the entry of the model list that asks for a name

export function ProviderForm({ info, connect }: { info: ConnectionInfo; connect: Connect }) {
  const t = useWords();
  const { providers, current } = info;
  const [id, setId] = useState(current?.provider ?? "");
  const provider = providers.find((each) => each.id === id);
  return (
    <>
      <label className="field">
        {t.connect.provider}
        <select
          value={id}
          disabled={connect.isPending}
          onChange={(event) => {
            setId(event.target.value);
            connect.reset();
          }}
        >
          <option value="" disabled>
            {t.connect.choose}
          </option>
          {[true, false].map((hosted) => (
            <optgroup key={`${hosted}`} label={hosted ? t.connect.hosted : t.connect.own}>
              {providers
                .filter((each) => each.hosted === hosted)
                .map((each) => (
                  <option key={each.id} value={each.id}>
                    {each.id === "other" ? t.connect.other : each.title}
                  </option>
                ))}
            </optgroup>
          ))}
        </select>
      </label>
      {/* Each provider gets new fields, so that a pasted key never moves to another one. */}
      {provider && <Fields key={id} provider={provider} current={current} connect={connect} />}
    </>
  );
}

type Props = { provider: Provider; current: ConnectedModel | null; connect: Connect };

function Fields({ provider, current, connect }: Props) {
  const t = useWords();
  const [address, setAddress] = useState(
    (current?.provider === provider.id ? current.address : provider.address) ?? "",
  );
  const [key, setKey] = useState("");
  const [picked, setPicked] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const list = useModelList();
  const same = current?.address === address ? current : null;
  const suggested = same?.model ?? provider.model;
  const models = list.data;
  const listed = (name?: string | null) => models?.find(({ id }) => id === name)?.id;
  const chosen = picked ?? listed(suggested) ?? (models?.length === 1 ? models[0]?.id : undefined);
  const typing = !models?.length || chosen === TYPED;
  const name = typed ?? (models?.length ? "" : (suggested ?? ""));
  const hasKey = !!same && same.key !== "missing" && same.key !== "none";
  const choice = { provider: provider.id, address, key };
  const busy = list.isPending || connect.isPending;
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (models) form.current?.querySelector<HTMLElement>("[name=model]")?.focus();
  }, [models]);
  const startAgain = () => {
    list.reset();
    connect.reset();
    setPicked(undefined);
  };
  return (
    <form
      ref={form}
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (models) connect.mutate({ ...choice, model: typing ? name : chosen });
        else list.mutate(choice);
      }}
    >
      {!(provider.hosted && provider.address) && (
        <label className="field">
          {t.connect.address}
          <input
            type="url"
            required
            readOnly={busy}
            spellCheck={false}
            placeholder={provider.id === "azure" ? "https://NAME.openai.azure.com/openai/v1" : "https://…/v1"}
            value={address}
            onChange={(event) => {
              setAddress(event.target.value);
              startAgain();
            }}
          />
        </label>
      )}
      <label className="field">
        {t.connect.key}
        <input
          type="password"
          autoComplete="off"
          readOnly={busy}
          required={provider.hosted && !hasKey && !provider.key_variable}
          value={key}
          onChange={(event) => {
            setKey(event.target.value);
            if (list.isError) list.reset();
          }}
        />
        <small>
          <Rich
            text={
              hasKey
                ? t.connect.keepKey
                : provider.key_variable
                  ? t.connect.useVariable(provider.key_variable)
                  : provider.hosted
                    ? t.connect.keyHelp(provider.title)
                    : t.connect.keyOptional
            }
          />
        </small>
      </label>
      {!!models?.length && (
        <label className="field">
          {t.connect.model}
          <select name="model" value={chosen ?? "-"} onChange={(event) => setPicked(event.target.value)}>
            <option value="-" disabled>
              {t.connect.choose}
            </option>
            {models
              .toSorted((a, b) => a.id.localeCompare(b.id))
              .map(({ id, book_micros }) => (
                <option key={id} value={id}>
                  {book_micros ? t.connect.priced(id, dollars(book_micros)) : id}
                </option>
              ))}
            <option value={TYPED}>{t.connect.another}</option>
          </select>
        </label>
      )}
      {models && typing && (
        <label className="field">
          {t.connect.modelName}
          <input
            name="model"
            required
            spellCheck={false}
            value={name}
            onChange={(event) => setTyped(event.target.value)}
          />
          {!models.length && <small>{t.connect.noList}</small>}
        </label>
      )}
      {models && provider.id === "azure" && <p className="faint">{t.connect.deployment}</p>}
      <Failure error={list.error} title={t.connect.listFailed} />
      <div className="row">
        <button type="submit" className="primary" disabled={busy || (!typing && !chosen)}>
          {busy && <Spinner />} {models ? t.connect.test : t.connect.list}
        </button>
        {models && <small className="faint">{t.connect.testHelp}</small>}
      </div>
    </form>
  );
}
