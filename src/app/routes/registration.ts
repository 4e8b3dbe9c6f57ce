import {
  registeredAppSchema,
  registrationCodeSchema,
  registrationFormSchema,
  registrationRequestSchema,
} from '../contract/session.js';
import { Refusal } from '../http.js';
import { type Exchange, jsonRoute, type Route } from './route.js';
import { WEBHOOK_PATH } from './service.js';

function registrationOf({ registration }: Exchange) {
  if (registration) return registration;
  throw new Refusal(409, 'This server has an App already.', 'To register another, start it without APP_ID.');
}

export const REGISTRATION_ROUTES: readonly Route[] = [
  jsonRoute({
    method: 'POST',
    path: '/api/app/manifest',
    summary: 'Begin to register the GitHub App',
    access: 'operator',
    body: registrationRequestSchema,
    reply: registrationFormSchema,
    answer(exchange) {
      const { publicUrl, organization } = exchange.body;
      // GitHub sends the browser back to where it is signed in, which need not be the public address.
      const { origin, host } = exchange.request.headers;
      const webhookUrl = publicUrl.replace(/\/*(\/api\/github\/webhooks\/*)?$/, WEBHOOK_PATH);
      return registrationOf(exchange).begin({
        webhookUrl,
        returnUrl: `${origin ?? `http://${host}`}/setup`,
        organization,
      });
    },
  }),
  jsonRoute({
    method: 'POST',
    path: '/api/app',
    summary: "Finish that with the code from GitHub, and save the App's credentials",
    access: 'operator',
    body: registrationCodeSchema,
    status: 201,
    reply: registeredAppSchema,
    answer: (exchange) => registrationOf(exchange).finish(exchange.body),
  }),
];
