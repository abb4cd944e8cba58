//! The forms in which services issue credentials. To teach the rule another, add its row.

use Alphabet::{Alphanumeric, Base64, Dotted, Hex, Path, Upper, Word};

/// A fixed mark, and the run of characters after it.
pub struct Form {
    pub mark: &'static str,
    pub alphabet: Alphabet,
    /// The fewest and the most characters after the mark.
    pub length: (u16, u16),
    /// The same for the letters and digits before it, where the mark is not the start.
    pub before: (u8, u8),
    pub what: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Hex,
    /// Capitals and digits.
    Upper,
    Alphanumeric,
    /// Also `_` and `-`.
    Word,
    /// Those, `.` and `~`.
    Dotted,
    /// Those of a word, `+`, `/` and `=`.
    Base64,
    /// Those of a word, `/` and `@`.
    Path,
}

/// As long as a run can be.
const ANY: u16 = 4096;

const fn prefix(
    mark: &'static str,
    alphabet: Alphabet,
    min: u16,
    max: u16,
    what: &'static str,
) -> Form {
    Form { mark, alphabet, length: (min, max), before: (0, 0), what }
}

const fn infix(before: (u8, u8), form: Form) -> Form {
    Form { before, ..form }
}

pub const FORMS: &[Form] = &[
    // Clouds and hosting
    prefix("AKIA", Upper, 16, 16, "an AWS access key"),
    prefix("ASIA", Upper, 16, 16, "an AWS access key"),
    prefix("ABSK", Base64, 100, 300, "an Amazon Bedrock API key"),
    prefix("AIza", Word, 35, 35, "a Google API key"),
    prefix("GOCSPX-", Word, 28, 28, "a Google OAuth secret"),
    prefix("ya29.", Dotted, 50, ANY, "a Google access token"),
    prefix("1//0", Word, 40, 200, "a Google refresh token"),
    infix((3, 3), prefix("8Q~", Dotted, 31, 34, "a Microsoft Entra client secret")),
    infix((3, 3), prefix("7Q~", Dotted, 31, 34, "a Microsoft Entra client secret")),
    infix((52, 52), prefix("JQQJ99", Alphanumeric, 26, 30, "an Azure key")),
    prefix("LTAI", Alphanumeric, 12, 20, "an Alibaba Cloud access key"),
    prefix("AQVN", Word, 35, 38, "a Yandex Cloud API key"),
    prefix("dop_v1_", Hex, 64, 64, "a DigitalOcean token"),
    prefix("doo_v1_", Hex, 64, 64, "a DigitalOcean token"),
    prefix("dor_v1_", Hex, 64, 64, "a DigitalOcean token"),
    prefix("HRKU-", Word, 36, 80, "a Heroku API key"),
    prefix("fo1_", Word, 43, 43, "a Fly.io token"),
    prefix("fm2_", Base64, 100, ANY, "a Fly.io token"),
    prefix("nfp_", Alphanumeric, 36, 40, "a Netlify token"),
    prefix("vcp_", Alphanumeric, 24, 80, "a Vercel token"),
    prefix("vercel_blob_rw_", Word, 30, 80, "a Vercel Blob token"),
    prefix("rnd_", Alphanumeric, 28, 32, "a Render API key"),
    prefix("cfut_", Alphanumeric, 40, 60, "a Cloudflare token"),
    prefix("cfat_", Alphanumeric, 40, 60, "a Cloudflare token"),
    prefix("tskey-", Word, 30, 100, "a Tailscale key"),
    prefix("sha256~", Word, 43, 43, "an OpenShift token"),
    prefix("pul-", Hex, 40, 40, "a Pulumi token"),
    infix((14, 14), prefix(".atlasv1.", Word, 60, 90, "a Terraform Cloud token")),
    // Code, builds and packages
    prefix("ghp_", Word, 30, 255, "a GitHub token"),
    prefix("gho_", Word, 30, 255, "a GitHub token"),
    prefix("ghu_", Word, 30, 255, "a GitHub token"),
    prefix("ghs_", Dotted, 30, ANY, "a GitHub token"),
    prefix("ghr_", Word, 30, 255, "a GitHub token"),
    prefix("github_pat_", Word, 50, 255, "a GitHub token"),
    prefix("glpat-", Dotted, 20, 350, "a GitLab token"),
    prefix("glrt-", Dotted, 20, 350, "a GitLab runner token"),
    prefix("gldt-", Word, 20, 255, "a GitLab deploy token"),
    prefix("glptt-", Word, 20, 255, "a GitLab trigger token"),
    prefix("glcbt-", Dotted, 20, ANY, "a GitLab job token"),
    prefix("gloas-", Word, 20, 255, "a GitLab OAuth secret"),
    prefix("glagent-", Word, 20, 255, "a GitLab agent token"),
    prefix("glsoat-", Word, 20, 255, "a GitLab token"),
    prefix("glffct-", Word, 20, 255, "a GitLab token"),
    prefix("glimt-", Word, 20, 255, "a GitLab token"),
    prefix("glft-", Word, 20, 255, "a GitLab token"),
    prefix("GR1348941", Word, 20, 40, "a GitLab runner token"),
    prefix("ATATT3", Base64, 100, 300, "an Atlassian token"),
    prefix("ATCTT3", Base64, 100, 300, "an Atlassian token"),
    prefix("ATBB", Alphanumeric, 28, 40, "a Bitbucket app password"),
    prefix("CCIPAT_", Word, 40, 80, "a CircleCI token"),
    prefix("bkua_", Alphanumeric, 40, 60, "a Buildkite token"),
    prefix("squ_", Hex, 40, 40, "a SonarQube token"),
    prefix("sqp_", Hex, 40, 40, "a SonarQube token"),
    prefix("sqa_", Hex, 40, 40, "a SonarQube token"),
    prefix("sgp_", Word, 40, 70, "a Sourcegraph token"),
    prefix("npm_", Alphanumeric, 36, 36, "an npm token"),
    prefix("pypi-Ag", Word, 50, 1024, "a PyPI token"),
    prefix("rubygems_", Hex, 48, 48, "a RubyGems key"),
    prefix("oy2", Alphanumeric, 43, 43, "a NuGet key"),
    prefix("CLOJARS_", Alphanumeric, 60, 60, "a Clojars token"),
    prefix("dckr_pat_", Word, 27, 40, "a Docker token"),
    prefix("dckr_oat_", Word, 27, 40, "a Docker token"),
    prefix("AKCp", Alphanumeric, 69, 69, "an Artifactory key"),
    prefix("cmVmdGtu", Alphanumeric, 56, 56, "an Artifactory token"),
    // Secret stores
    prefix("hvs.", Word, 24, 300, "a Vault token"),
    prefix("hvb.", Word, 24, 400, "a Vault token"),
    prefix("hvr.", Word, 24, 300, "a Vault token"),
    prefix("dp.pt.", Dotted, 40, 90, "a Doppler token"),
    prefix("dp.st.", Dotted, 40, 90, "a Doppler token"),
    prefix("dp.sa.", Dotted, 40, 90, "a Doppler token"),
    prefix("dp.ct.", Dotted, 40, 90, "a Doppler token"),
    prefix("ops_eyJ", Base64, 100, ANY, "a 1Password token"),
    prefix("AGE-SECRET-KEY-1", Upper, 58, 58, "an age secret key"),
    // Models
    prefix("sk-ant-", Word, 32, 255, "an Anthropic API key"),
    prefix("sk-proj-", Word, 32, 255, "an OpenAI API key"),
    prefix("sk-svcacct-", Word, 32, 255, "an OpenAI API key"),
    prefix("sk-admin-", Word, 32, 255, "an OpenAI API key"),
    prefix("sk-or-v1-", Alphanumeric, 64, 64, "an OpenRouter API key"),
    prefix("sk-lf-", Word, 36, 36, "a Langfuse key"),
    prefix("sk-", Alphanumeric, 32, 64, "a secret API key"),
    prefix("gsk_", Alphanumeric, 48, 56, "a Groq API key"),
    prefix("xai-", Alphanumeric, 60, 100, "an xAI API key"),
    prefix("pplx-", Alphanumeric, 40, 56, "a Perplexity API key"),
    prefix("hf_", Alphanumeric, 34, 40, "a Hugging Face token"),
    prefix("api_org_", Alphanumeric, 34, 34, "a Hugging Face token"),
    prefix("r8_", Alphanumeric, 37, 40, "a Replicate token"),
    prefix("nvapi-", Word, 60, 80, "an NVIDIA API key"),
    prefix("csk-", Alphanumeric, 48, 48, "a Cerebras API key"),
    prefix("tgp_v1_", Word, 43, 43, "a Together AI key"),
    prefix("pcsk_", Word, 50, 90, "a Pinecone API key"),
    prefix("lsv2_", Word, 40, 60, "a LangSmith API key"),
    prefix("tvly-", Word, 32, 64, "a Tavily API key"),
    // Data
    prefix("sb_secret_", Word, 22, 64, "a Supabase secret key"),
    prefix("sbp_", Word, 40, 50, "a Supabase token"),
    prefix("pscale_pw_", Dotted, 32, 64, "a PlanetScale password"),
    prefix("pscale_tkn_", Dotted, 32, 64, "a PlanetScale token"),
    prefix("pscale_oauth_", Dotted, 32, 64, "a PlanetScale token"),
    prefix("npg_", Alphanumeric, 12, 16, "a Neon password"),
    prefix("AVNS_", Word, 19, 19, "an Aiven password"),
    prefix("dapi", Hex, 32, 32, "a Databricks token"),
    prefix("pnu_", Alphanumeric, 36, 36, "a Prefect key"),
    // Payments and shops
    prefix("sk_live_", Word, 16, 255, "a Stripe key"),
    prefix("rk_live_", Word, 16, 255, "a Stripe key"),
    prefix("whsec_", Base64, 32, 255, "a webhook secret"),
    prefix("sq0atp-", Word, 22, 60, "a Square token"),
    prefix("sq0csp-", Word, 43, 60, "a Square secret"),
    prefix("EAAA", Word, 60, 60, "a Square token"),
    prefix("FLWSECK-", Word, 32, 40, "a Flutterwave key"),
    prefix("shpat_", Hex, 32, 32, "a Shopify token"),
    prefix("shpca_", Hex, 32, 32, "a Shopify token"),
    prefix("shppa_", Hex, 32, 32, "a Shopify token"),
    prefix("shpss_", Hex, 32, 32, "a Shopify secret"),
    prefix("shippo_live_", Hex, 40, 40, "a Shippo token"),
    prefix("duffel_live_", Word, 43, 43, "a Duffel token"),
    prefix("EZAK", Alphanumeric, 54, 54, "an EasyPost key"),
    // Messages
    prefix("xoxb-", Word, 20, 255, "a Slack token"),
    prefix("xoxp-", Word, 20, 255, "a Slack token"),
    prefix("xoxa-", Word, 20, 255, "a Slack token"),
    prefix("xoxr-", Word, 20, 255, "a Slack token"),
    prefix("xoxs-", Word, 20, 255, "a Slack token"),
    prefix("xoxc-", Word, 20, 255, "a Slack token"),
    prefix("xoxe-", Word, 20, 255, "a Slack token"),
    prefix("xapp-", Word, 40, 255, "a Slack token"),
    prefix("hooks.slack.com/services/", Path, 40, 80, "a Slack webhook"),
    prefix("hooks.slack.com/workflows/", Path, 40, 100, "a Slack webhook"),
    prefix("hooks.slack.com/triggers/", Path, 40, 100, "a Slack webhook"),
    prefix("discord.com/api/webhooks/", Path, 70, 100, "a Discord webhook"),
    prefix("discordapp.com/api/webhooks/", Path, 70, 100, "a Discord webhook"),
    prefix("webhook.office.com/webhookb2/", Path, 100, 250, "a Teams webhook"),
    infix((8, 13), prefix(":AA", Word, 32, 33, "a Telegram bot token")),
    prefix("MTA", Dotted, 69, 69, "a Discord bot token"),
    prefix("MTE", Dotted, 69, 69, "a Discord bot token"),
    prefix("MTI", Dotted, 69, 69, "a Discord bot token"),
    prefix("MTM", Dotted, 69, 69, "a Discord bot token"),
    prefix("MTQ", Dotted, 69, 69, "a Discord bot token"),
    prefix("SK", Hex, 32, 32, "a Twilio API key"),
    prefix("SG.", Dotted, 66, 66, "a SendGrid key"),
    prefix("key-", Hex, 32, 32, "a Mailgun key"),
    infix((32, 32), prefix("-us", Hex, 1, 2, "a Mailchimp key")),
    prefix("xkeysib-", Word, 64, 90, "a Brevo key"),
    prefix("xsmtpsib-", Word, 64, 90, "a Brevo key"),
    prefix("re_", Word, 33, 33, "a Resend key"),
    // Monitoring
    prefix("sntrys_", Base64, 60, 400, "a Sentry token"),
    prefix("sntryu_", Hex, 64, 64, "a Sentry token"),
    prefix("glsa_", Word, 41, 41, "a Grafana token"),
    prefix("glc_", Base64, 32, 400, "a Grafana Cloud token"),
    prefix("NRAK-", Upper, 27, 27, "a New Relic key"),
    prefix("NRII-", Word, 32, 32, "a New Relic key"),
    prefix("dt0c01.", Dotted, 89, 89, "a Dynatrace token"),
    prefix("phx_", Alphanumeric, 40, 60, "a PostHog personal key"),
    // Work
    prefix("lin_api_", Alphanumeric, 40, 40, "a Linear key"),
    prefix("ntn_", Alphanumeric, 44, 50, "a Notion token"),
    prefix("secret_", Alphanumeric, 43, 43, "a Notion token"),
    prefix("pat", Dotted, 79, 79, "an Airtable token"),
    prefix("figd_", Word, 40, 60, "a Figma token"),
    prefix("PMAK-", Word, 59, 59, "a Postman key"),
    prefix("CFPAT-", Word, 43, 64, "a Contentful token"),
    prefix("pat-na1-", Word, 36, 36, "a HubSpot token"),
    prefix("pat-eu1-", Word, 36, 36, "a HubSpot token"),
    prefix("tfp_", Word, 40, 64, "a Typeform token"),
    prefix("rdme_", Alphanumeric, 70, 70, "a ReadMe key"),
    prefix("p8e-", Word, 32, 32, "an Adobe client secret"),
    prefix("sk.eyJ", Dotted, 60, 300, "a Mapbox secret token"),
];

/// How the keys start that their issuers mean every visitor to be sent.
pub const PUBLIC: &str = "pk_ pk. pk- phc_ sb_publishable_ age1 aaaab3nza aaaac3nza ssh- appl_ goog_ \
    nrjs- rzp_live_ rzp_test_ sq0idp- pubkey- miibij mfkwew";
