import type { components } from "./schema";

type Schemas = components["schemas"];

export type Chapter = Schemas["Chapter"];
export type Conversation = Schemas["Conversation"];
export type CorrectedText = Schemas["CorrectedText"];
export type Draft = Schemas["Draft"];
export type Edits = Schemas["Edits"];
export type Entry = Schemas["Entry"];
export type Evidence = Schemas["Evidence"];
export type Forecast = Schemas["Forecast"];
export type Job = Schemas["JobDetail"];
export type JobCard = Schemas["ShelfCard"];
export type JobPage = Schemas["JobPage"];
export type Options = Schemas["Options"];
export type Outline = Schemas["Outline"];
export type Problem = Schemas["Problem"];
export type Person = Schemas["Person"];
export type Post = Schemas["PostStatus"];
export type Question = Schemas["Question"];
export type Report = Schemas["Report"];
export type Server = Schemas["ServerInfo"];
export type Source = Schemas["Source"];
export type StartRequest = Schemas["StartRequest"];
export type Statement = Schemas["Statement"];
export type Step = Schemas["StepView"];
export type Ticket = Schemas["ReviewTicket"];
export type Turn = Schemas["Turn"];
export type Unit = Schemas["OutlineEntry"];
export type UnitText = Schemas["SourceText"];
export type Usage = Schemas["Usage"];

export type Change = NonNullable<Draft["changes"]>[number];
export type Level = Outline["levels"][number];
export type Output = Options["outputs"][number];
export type State = Job["status"];
export type Style = Options["style"];
export type Writer = NonNullable<StartRequest["writer"]>;
