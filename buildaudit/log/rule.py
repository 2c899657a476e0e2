"""rpm's word for an error, in other languages."""

TRANSLATED_ERROR = (
    "Fehler|erreur|errore|erro|błąd|chyba|fel|fejl|virhe|hata|ошибка|помилка|错误|錯誤|エラー|오류"
)
