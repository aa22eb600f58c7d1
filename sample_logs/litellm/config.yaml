model_list:
  - model_name: assistant
    litellm_params:
      model: os.environ/MODEL # such as openai/NAME, for any OpenAI-compatible endpoint
      api_base: os.environ/MODEL_URL
      api_key: os.environ/MODEL_API_KEY

guardrails:
  - guardrail_name: canary
    litellm_params:
      guardrail: canary_guardrail.CanaryGuardrail
      mode: post_call
      default_on: true

litellm_settings:
  callbacks: canary_guardrail.jsonl_log

general_settings:
  master_key: os.environ/LITELLM_MASTER_KEY
