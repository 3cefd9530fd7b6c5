// Better Auth makes a user only once their mailed code is right, so the hook sees a verified address.

import { betterAuth } from "better-auth";
import { APIError } from "better-auth/api";
import { emailOTP } from "better-auth/plugins";

import { refusal } from "./gate.js";

export const origin = `http://127.0.0.1:${process.env.PORT ?? 3000}`;

// With no `database`, accounts last only as long as the process.
export const auth = betterAuth({
  baseURL: origin,
  telemetry: { enabled: false },
  plugins: [emailOTP({ sendVerificationOTP: async ({ email, otp }) => console.log(`Sign-in code for ${email}: ${otp}`) })],
  databaseHooks: {
    user: {
      create: {
        before: async (user, context) => {
          const message = await refusal(user.email, context?.headers?.get("x-invite") ?? undefined);
          if (message) throw new APIError("FORBIDDEN", { message });
        },
      },
    },
  },
});
