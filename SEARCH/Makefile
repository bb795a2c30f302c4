include ../config/forward.mk
