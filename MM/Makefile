include../ config / forward.mk
