import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { refreshModel } from "../api/queries";
import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type ConnectedModel = Schemas["ConnectedModel"];
export type ConnectionInfo = Schemas["ConnectionInfo"];
export type LocalServer = Schemas["LocalServer"];
export type ModelChoice = Schemas["ModelChoice"];
export type Provider = Schemas["Provider"];

export const useConnection = () =>
  useQuery({ queryKey: ["connection"], queryFn: () => answer(api.GET("/api/connection")) });

/** It looks again when the window gets the focus back, since the reader may have started one meanwhile. */
export const useLocalServers = () =>
  useQuery({
    queryKey: ["local servers"],
    queryFn: () => answer(api.POST("/api/connection/local-servers")),
    gcTime: 0,
  });

// A mutation remembers what it sent, which may be a key. With `gcTime: 0` it is dropped with its form.
export const useModelList = () =>
  useMutation({
    mutationFn: (body: ModelChoice) => answer(api.POST("/api/connection/models", { body })),
    gcTime: 0,
  });

export const useConnect = () =>
  useMutation({
    mutationFn: (body: ModelChoice) => answer(api.PUT("/api/connection", { body })),
    onSuccess: refreshModel,
    gcTime: 0,
  });

export type Connect = ReturnType<typeof useConnect>;

export const useDisconnect = () =>
  useMutation({ mutationFn: () => answer(api.DELETE("/api/connection")), onSuccess: refreshModel });
